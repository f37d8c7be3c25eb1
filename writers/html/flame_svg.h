#pragma once

#include "writers/profile/export.h"

// A flame graph that is complete as a picture, and can be zoomed and searched where scripts run.
bool tl_write_flame_svg(tl_arena *scratch, tl_output *out, const tl_export *export);
