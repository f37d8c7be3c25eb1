// How a program ended, for `info`, `explain` and `record`.
#pragma once

#include "model/ending.h"
#include "writers/text/printer.h"

// Continues "The program ", without a full stop. Empty for TL_ENDING_NONE, or when there is no memory.
const char *tl_show_ending(tl_arena *arena, const tl_ending *ending);
// The member "ending", which is null for TL_ENDING_NONE.
void tl_json_ending(tl_arena *arena, tl_json *json, const tl_ending *ending);
// The fatal exception's stack, if there is one.
void tl_write_fatal_stack(const tl_printer *printer, const tl_ending *ending);
