#pragma once

#include "base/output.h"

// Text for an HTML or XML element or a quoted attribute. Control characters show as \x1b or \u202e.
void tl_write_markup_text(tl_output *out, const char *text);
