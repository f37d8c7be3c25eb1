// What to tell a user whose capture lacks what was asked for.
#pragma once

#include "model/profile.h"

#define TL_RUNTIME_PROVIDER_FLAG "--providers Microsoft-Windows-DotNETRuntime"

// If `path` is one file of a recording that keeps its samples in another, advice to follow its name. Else
// NULL.
const char *tl_where_samples_are(tl_arena *arena, const char *path);
// Follows the capture's name. For the metrics that need no sampler.
const char *tl_how_to_record(tl_metric metric);
