#include "analyzer/requests/division.h"

// Shortens the piece to the time for which one thing explains it.
static void explain_piece(tl_divider *divider, tl_piece *piece) {
    for (tl_layer layer = 0; layer < TL_LAYERS; layer++) {
        if (!divider->layers[layer].spans.count) continue;
        uint32_t thread_id = layer == TL_LAYER_PAUSES ? 0 : piece->thread_id;
        const tl_lane_span *span = tl_span_after(&divider->layers[layer], thread_id, piece->start);
        if (!span) continue;
        bool covers = span->start <= piece->start;
        piece->end = TL_MIN(piece->end, covers ? span->end : span->start);
        if (!covers) continue;
        piece->kind = (tl_part_kind)span->kind;
        piece->site = span->value;
        return;
    }
}

static bool divide_run(tl_divider *divider, const tl_request_run *run, int64_t from,
                       tl_piece_receiver receive, void *context) {
    while (from < run->end) {
        tl_piece piece = {divider->knows_switches ? TL_PART_CPU : TL_PART_OTHER, TL_NONE, run->thread_id,
                          from, run->end};
        explain_piece(divider, &piece);
        if (!receive(context, divider, &piece)) return false;
        from = piece.end;
    }
    return true;
}

bool tl_divide_request(tl_divider *divider, const tl_request *request, tl_piece_receiver receive,
                       void *context) {
    const tl_request_log *log = &divider->trace->requests;
    tl_index_range runs = tl_runs_of(log, request);
    int64_t done = request->start;
    for (uint32_t i = runs.first; i < runs.end; i++) {
        tl_request_run run = tl_run_of(log, request, i);
        if (run.start > done) {
            tl_piece gap = {TL_PART_AWAIT, tl_site_of_awaits(&divider->awaits, run.awaits, done), 0, done,
                            run.start};
            if (!receive(context, divider, &gap)) return false;
        }
        if (!divide_run(divider, &run, TL_MAX(done, run.start), receive, context)) return false;
        done = TL_MAX(done, run.end);
    }
    return done >= request->end ||
           receive(context, divider, &(tl_piece){TL_PART_OTHER, TL_NONE, 0, done, request->end});
}

const tl_lane_span *tl_sample_in_piece(tl_divider *divider, const tl_piece *piece,
                                       const tl_lane_span *previous) {
    if (!piece->thread_id || (piece->kind != TL_PART_CPU && piece->kind != TL_PART_OTHER)) return NULL;
    const tl_lane_span *sample = previous ? tl_next_span(&divider->samples, previous)
                                          : tl_span_after(&divider->samples, piece->thread_id, piece->start);
    return sample && sample->start < piece->end ? sample : NULL;
}
