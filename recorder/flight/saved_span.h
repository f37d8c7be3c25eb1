// A copy of a flight recording that nothing is dropped from. It shares the files where the file system can.
#pragma once

#include "recorder/flight/options.h"
#include "recorder/recording/recording.h"

typedef struct {
    tl_arena arena;
    const char *folder;
    tl_firing firing;
} tl_saved_span;

size_t tl_count_saved_spans(tl_diag *diag, const char *saves_folder);
// Makes its folder and puts in what the recording holds now, so that it is of use even if we are killed.
// Free the span's arena, also when this fails.
bool tl_begin_saved_span(tl_diag *diag, const tl_recording *from, const char *saves_folder, tl_firing firing,
                         tl_saved_span *span);
// Adds what has come since, up to the segment before `first_left_out`.
bool tl_update_saved_span(tl_saved_span *span, const tl_recording *from, uint64_t first_left_out);
// Marks it as ended, although the recording goes on. The times are on the monotonic clock.
bool tl_seal_saved_span(tl_saved_span *span, int64_t start, int64_t end);
