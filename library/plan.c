#include "library/plan.h"

#include "base/os/strings.h"
#include "base/text.h"

#include <stdio.h>

enum {
    PEEK_SIZE = 64 << 10,
    LONGEST_NAME = 256
};

const tl_listed_capture *tl_listing_of(const tl_recording_notes *notes, const char *base_name,
                                       bool *is_twin) {
    *is_twin = false;
    if (!notes) return NULL;
    if (!tl_ends_with(base_name, ".gcdump")) return tl_find_listed_capture(notes, base_name);
    char walk[LONGEST_NAME];
    int stem = (int)TL_MIN(strlen(base_name) - strlen(".gcdump"), sizeof walk);
    snprintf(walk, sizeof walk, "%.*s.nettrace.zst", stem, base_name);
    const tl_listed_capture *listed = tl_find_listed_capture(notes, walk);
    *is_twin = listed && listed->kind == TL_LISTED_HEAP;
    return *is_twin ? listed : NULL;
}

static bool holds_text(tl_bytes start, const char *text) {
    return tl_find_bytes(start.data, start.size, text, strlen(text));
}

// A sampler's events start within milliseconds, and a provider is named before its first event. But the
// stacks of a busy program fill whole blocks first.
static bool starts_with_samples(tl_stream *stream) {
    static const char runtime_sampler[] = "S\0a\0m\0p\0l\0e\0P\0r\0o\0f";
    size_t size = tl_stream_fill(stream, PEEK_SIZE);
    tl_bytes start = {stream->at, TL_MIN(size, (size_t)PEEK_SIZE)};
    return tl_find_bytes(start.data, start.size, runtime_sampler, sizeof runtime_sampler) ||
           holds_text(start, "Universal.Events") ||
           (holds_text(start, "StackBlock") && !holds_text(start, "MetadataBlock"));
}

typedef struct {
    const tl_capture_clues *clues;
    const tl_listed_capture *listed;
    bool is_twin, has_samples;
} capture_guess;

static bool is_listed_as(const capture_guess *guess, tl_listed_kind kind) {
    return guess->listed && guess->listed->kind == kind;
}

static bool is_of_kind(const capture_guess *guess, tl_input_kind kind) {
    return guess->clues->input && guess->clues->input->kind == kind;
}

static bool is_last_listed(const capture_guess *guess) {
    return guess->listed->snapshot_number == guess->clues->notes->snapshots;
}

// The stated needs, and those that will probably follow from them.
static unsigned expected_needs(unsigned needs, const capture_guess *guess) {
    const tl_recording_notes *notes = guess->clues->notes;
    bool is_pipe = guess->clues->is_pipe;
    if (needs & TL_NEED_HEAP_OR_SAMPLES && !is_pipe && (guess->has_samples || (notes && notes->has_cpu)))
        needs &= ~(unsigned)(TL_NEED_SNAPSHOTS | TL_NEED_GRAPHS);
    if (needs & TL_NEED_WALK_EVENTS) needs |= TL_NEED_TRACES;
    if (needs & TL_NEED_GRAPHS) needs |= TL_NEED_SNAPSHOTS;
    if (needs & TL_NEED_GRAPHS && (notes ? notes->has_allocations : guess->has_samples))
        needs |= TL_NEED_ALLOCATION_SAMPLES;
    if (needs & TL_NEED_TRACES && (is_pipe || (notes && !notes->has_whole_trace && !notes->is_flight)))
        needs |= TL_NEED_LATE_NAMES;
    if (needs & TL_NEED_SNAPSHOTS && is_pipe) needs |= TL_NEED_TWINS | TL_NEED_WALKS_AMONG_SAMPLES;
    return needs;
}

static unsigned needs_met_by_trace(const capture_guess *guess) {
    if (guess->is_twin || is_of_kind(guess, TL_INPUT_GCDUMP)) return 0;
    if (is_of_kind(guess, TL_INPUT_PPROF) || is_listed_as(guess, TL_LISTED_SAMPLES)) return TL_NEED_TRACES;
    if (!is_listed_as(guess, TL_LISTED_HEAP)) return TL_NEED_TRACES | TL_NEED_ALLOCATION_SAMPLES;
    return TL_NEED_WALK_EVENTS | (is_last_listed(guess) ? TL_NEED_LATE_NAMES : 0);
}

static unsigned needs_met_by_scan(const capture_guess *guess) {
    if (is_of_kind(guess, TL_INPUT_PPROF) || is_listed_as(guess, TL_LISTED_SAMPLES)) return 0;
    return guess->is_twin ? TL_NEED_TWINS : TL_NEED_SNAPSHOTS;
}

static bool wants_graph(unsigned needs, size_t wanted_number, const capture_guess *guess) {
    // Only its graph tells how many objects a .gcdump has.
    if (!(needs & TL_NEED_GRAPHS)) return is_of_kind(guess, TL_INPUT_GCDUMP);
    if (needs & TL_NEED_ALL_GRAPHS || guess->clues->is_pipe) return true;
    if (!is_listed_as(guess, TL_LISTED_HEAP)) return guess->clues->is_likely_last;
    return wanted_number ? guess->listed->snapshot_number == wanted_number : is_last_listed(guess);
}

static unsigned details_for(const tl_open_options *options, unsigned needs, const capture_guess *guess) {
    unsigned details = options->details | (needs & TL_NEED_ALLOCATION_SAMPLES ? TL_READ_ALLOCATIONS : 0);
    // Each snapshot lists every method again, so the last one's list will do.
    return details | (is_listed_as(guess, TL_LISTED_HEAP) && !is_last_listed(guess) ? TL_READ_NO_CODE : 0);
}

tl_reading_plan tl_plan_reading(const tl_open_options *options, const tl_capture_clues *clues) {
    capture_guess guess = {.clues = clues};
    guess.listed = tl_listing_of(clues->notes, clues->base_name, &guess.is_twin);
    bool is_about_heaps = options->needs & (TL_NEED_SNAPSHOTS | TL_NEED_GRAPHS);
    guess.has_samples =
        is_about_heaps && is_of_kind(&guess, TL_INPUT_NETTRACE) && starts_with_samples(clues->input->stream);
    unsigned needs = expected_needs(options->needs, &guess);
    unsigned for_trace = needs_met_by_trace(&guess), for_scan = needs_met_by_scan(&guess);
    tl_reading_plan plan = {.trace = needs & for_trace, .names = needs & for_scan};
    // Looking for walks costs time for every sample, and the trace will tell if there was one.
    bool skips_walks = plan.trace && guess.has_samples && !(needs & TL_NEED_WALKS_AMONG_SAMPLES);
    plan.walks = plan.names && !skips_walks;
    plan.graphs = plan.walks && wants_graph(needs, options->snapshot_number, &guess);
    plan.details = details_for(options, needs, &guess);
    plan.passed_over = (plan.trace ? 0 : for_trace) | (plan.names ? 0 : for_scan);
    return plan;
}
