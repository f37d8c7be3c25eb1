// Stores the type tables that name a snapshot's fields on any machine.
#pragma once

#include "recorder/recording/recording.h"

// Writes the module's, unless the recording has it. A snapshot is whole without it, so a failure is only a
// warning.
void tl_store_type_table(tl_recording *recording, tl_module module);
