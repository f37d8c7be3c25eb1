// How busy a program was and where it waited, for the head of a profile or of a recording's summary.
// `waiting` may be NULL.
#pragma once

#include "model/waiting.h"
#include "writers/text/printer.h"

// ", on 1.9 cores", or "" when that is not known.
const char *tl_show_cores_used(tl_arena *arena, const tl_waiting *waiting);
// Writes nothing unless waiting is the story.
void tl_write_waiting_lead(const tl_printer *printer, const tl_waiting *waiting);
void tl_write_thread_pool(const tl_printer *printer, const tl_waiting *waiting);
// The members "cores_used", "waits" and "thread_pool".
void tl_json_waiting(tl_json *json, const tl_waiting *waiting);
