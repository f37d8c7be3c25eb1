#pragma once

#include "base/output.h"
#include "model/comparison.h"

// A page with the verdict, the rows and a differential flame graph. `names` say what each side is.
bool tl_write_comparison_page(tl_output *out, const tl_comparison *comparison,
                              const char *const names[TL_SIDES]);
