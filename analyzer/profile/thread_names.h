// A nettrace holds no thread names, so a thread is named after what it was started to run.
#pragma once

#include "model/profile.h"

// Names the threads from `first_thread` on, whose samples are those from `first_sample` on.
bool tl_name_threads(tl_arena *scratch, tl_profile *profile, uint32_t first_thread, size_t first_sample);
