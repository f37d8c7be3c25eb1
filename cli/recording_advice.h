// What to tell a user whose capture lacks what was asked for.
#pragma once

#include "model/profile.h"

#define TL_RUNTIME_PROVIDER_FLAG "--providers Microsoft-Windows-DotNETRuntime"

// Follows the capture's name. For the metrics that need no sampler.
const char *tl_how_to_record(tl_metric metric);
