// Shows again what `record` warned of.
#pragma once

#include "library/catalogue_state.h"

// Once for each code. With `only_about_heap`, those that concern samples and events alone are left out.
bool tl_replay_recorded_warnings(tl_catalogue *catalogue, bool only_about_heap);
// For a query that reads its inputs without a catalogue.
void tl_replay_warnings_of(tl_diag *diag, const char *recording, const tl_recording_notes *notes);
