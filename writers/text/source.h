// Source lines with their heat, and lines for an editor's problem list.
#pragma once

#include "base/units.h"
#include "model/source.h"
#include "writers/text/plain.h"

typedef struct {
    uint32_t line;
    double share;
    tl_shown amount;
    bool approximate;
    bool is_hot; // It is shown with its neighbours. The others are shown only as someone's neighbour.
} tl_line_mark;

// The parts of the source that lie within `context` lines of a hot mark. The marks are in line order.
void tl_write_annotated_source(tl_output *out, const tl_source *source, const tl_line_mark *marks,
                               size_t count, uint32_t context, tl_terminal terminal);
// "file:line: message". `source` says where the file is on this machine, if it is.
void tl_write_quickfix(tl_output *out, const tl_source *source, const char *file, uint32_t line,
                       const char *message);
