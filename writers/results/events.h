// The results of `events`.
#pragma once

#include "model/event_counts.h"
#include "writers/text/event_lines.h"
#include "writers/text/printer.h"

// Events are printed as they are read. Any format other than text and CSV gives JSON Lines.
typedef struct {
    tl_printer printer;
    tl_event_writer *writer;
    size_t printed;
} tl_event_list;

bool tl_begin_event_list(const tl_printer *printer, tl_event_list *list);
// Comes before the first event of each capture. `name` is NULL when there is only one capture.
void tl_write_capture_heading(tl_event_list *list, const char *name);
void tl_write_event(tl_event_list *list, const tl_event_record *event);
void tl_end_event_list(tl_event_list *list);

void tl_write_event_counts(const tl_printer *printer, const tl_event_counts *counts, size_t row_limit);
