// Changing manifest.json, for the recording's own files.
#pragma once

#include "recorder/recording/recording.h"

// `settings` and `end` are added later by `record`. Fails if there is one of another process.
bool tl_write_first_manifest(tl_recording *recording, const tl_target *target);
