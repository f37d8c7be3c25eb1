// Events, one to a line: for people, as JSON Lines or as CSV.
#pragma once

#include "base/text.h"
#include "model/event_record.h"
#include "writers/text/plain.h"

typedef struct {
    tl_output *out;
    tl_terminal terminal;
    tl_text string;
    tl_byte_array rendered;
    tl_output *renderer;
} tl_event_writer;

// `out` may be NULL if only tl_event_fields_text() is used. NULL on failure.
tl_event_writer *tl_event_writer_new(tl_arena *arena, tl_output *out, tl_terminal terminal);

void tl_write_event_text_header(tl_event_writer *writer);
void tl_write_event_text(tl_event_writer *writer, const tl_event_record *event);
void tl_write_event_json(tl_event_writer *writer, const tl_event_record *event);
void tl_write_event_csv_header(tl_event_writer *writer);
void tl_write_event_csv(tl_event_writer *writer, const tl_event_record *event);

// The fields as tl_write_event_text() shows them. Valid until the writer's next use.
const char *tl_event_fields_text(tl_event_writer *writer, const tl_event_record *event);
