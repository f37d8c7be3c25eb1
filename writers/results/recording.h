// The results of `record` and `snapshot`.
#pragma once

#include "model/recording_summary.h"
#include "writers/text/printer.h"

enum {
    TL_MOST_SUMMARY_ROWS = 3
};

void tl_write_recording_summary(const tl_printer *printer, const tl_recording_summary *summary);
// Sentences to append to another, each after a space; may be empty.
const char *tl_show_recording_end(tl_arena *arena, const tl_recording_summary *summary);
void tl_write_snapshot_receipt(const tl_printer *printer, const tl_snapshot_receipt *snapshot);
