// Shows again what `record` warned of.
#pragma once

#include "library/catalogue_state.h"

// Once for each code. With `only_about_heap`, those that concern samples and events alone are left out.
bool tl_replay_recorded_warnings(tl_catalogue *catalogue, bool only_about_heap);
