// The terminal's abilities, and everything that goes to standard error.
#pragma once

#include "writers/text/plain.h"

typedef struct {
    int64_t next_ns;
    bool showing;
} tl_progress_line;

tl_terminal tl_terminal_of(int descriptor);

// Shows the diag's progress on standard error, if that is a terminal and the work takes long enough to
// notice.
void tl_show_progress(tl_diag *diag, tl_progress_line *line);
// Wipes the progress line, before anything else is printed.
void tl_clear_progress(tl_diag *diag);

// One line on standard error, safe for any text. `label` ("warning") and `style` may be NULL.
void tl_say(const char *label, const char *style, const char *format, ...) TL_PRINTF(3, 4);
