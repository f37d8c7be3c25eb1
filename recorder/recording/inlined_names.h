#pragma once

#include "recorder/recording/recording.h"

// Stores the names of the inlined methods in the finished trace, where the recording has no copy of their
// assemblies. A failure costs only those frames on other machines, so it is not reported.
void tl_store_inlined_names(tl_recording *recording);
