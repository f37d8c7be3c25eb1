// Reads several trace files at once, each on a thread, before the catalogue comes to them one by one. It only
// saves time: a file that it cannot read, or read for other needs than the plan's, is read again in its turn.
#pragma once

#include "library/catalogue.h"
#include "model/trace.h"
#include "readers/input/inputs.h"

typedef struct tl_early_trace tl_early_trace;

// Zero it but for the first two fields.
typedef struct {
    tl_arena *scratch;
    const tl_open_options *options;
    TL_ARRAY(tl_early_trace *) traces;
} tl_read_ahead;

// `files` begins with the one whose turn it is. Unless that has been considered, this reads it and some of
// those that follow. False when there is no memory.
bool tl_read_ahead_from(tl_read_ahead *ahead, const tl_input_file *files, size_t count);
// The file's trace, whose memory then belongs to `arena` and whose warnings to its diag. NULL if it has not
// been read with these details.
tl_trace *tl_take_early_trace(tl_read_ahead *ahead, tl_arena *arena, const char *path, unsigned details);
void tl_end_read_ahead(tl_read_ahead *ahead);
