// Divides the time of one trace's requests into pieces. Every instant of a request is in exactly one, so work
// that it does on two threads at once counts once.
#pragma once

#include "analyzer/requests/lanes.h"
#include "analyzer/requests/sites.h"
#include "model/request_results.h"

// What may explain a thread's time. The first that does wins.
typedef enum {
    TL_LAYER_LOCKS,
    TL_LAYER_TASK_WAITS,
    TL_LAYER_OWN_PAUSES, // For the thread that set off the collection.
    TL_LAYER_PAUSES,     // They hold for every thread, and are in the lane of thread 0.
    TL_LAYER_OFF_CPU,
    TL_LAYERS
} tl_layer;

typedef struct {
    const tl_trace *trace;
    tl_lanes layers[TL_LAYERS]; // A span's value is its site, and its kind a tl_part_kind.
    tl_lanes samples;           // Each lasts an instant. Its value is its site, and its kind its weight.
    bool knows_switches;        // Then a thread was running unless a layer says otherwise.
    tl_await_sites awaits;
} tl_divider;

typedef struct {
    tl_part_kind
        kind; // In a piece of TL_PART_OTHER on a thread, only samples can tell how much was CPU time.
    uint32_t site;
    uint32_t thread_id; // 0 when no thread was at work for the request.
    int64_t start, end;
} tl_piece;

typedef bool (*tl_piece_receiver)(void *context, tl_divider *divider, const tl_piece *piece);

// `profile` is of CPU time. Its samples from `first_sample` on are this trace's, and it gets the sites.
bool tl_divider_begin(tl_arena *scratch, const tl_trace *trace, tl_profile *profile, size_t first_sample,
                      tl_symbol_finder symbols, tl_divider *divider);
// The pieces come in order.
bool tl_divide_request(tl_divider *divider, const tl_request *request, tl_piece_receiver receive,
                       void *context);
// The first sample in the piece after `previous`, which may be NULL. NULL if there is none.
const tl_lane_span *tl_sample_in_piece(tl_divider *divider, const tl_piece *piece,
                                       const tl_lane_span *previous);
