// Begins new segments, and drops those that are no longer needed.
#include "base/os/file.h"
#include "recorder/flight/segment_file.h"
#include "recorder/flight/state.h"
#include "recorder/flight/thinning.h"

enum {
    SEGMENTS_PER_SPAN = 8,
    SHORTEST_SEGMENT = 250 * TL_NS_PER_MS,
    // Under a bound on size, the heap snapshots get half of it at most, and the segments at least a quarter.
    SNAPSHOTS_FRACTION = 2,
    SEGMENTS_FRACTION = 4
};

// An idle program would take months to fill one, and the samples of its process are dropped with it.
static const int64_t LONGEST_SEGMENT = INT64_C(3600) * TL_NS_PER_SECOND;

bool tl_begin_segment(tl_recorder *recorder, int64_t start) {
    tl_flight *flight = recorder->flight;
    uint64_t number = TL_LAST(&flight->segments).number + 1;
    if (!TL_PUSH(recorder->arena, &flight->segments, (tl_kept_segment){number, start, 0})) return false;
    if (recorder->streams.sampler) tl_cut_samples(recorder->streams.sampler, number, start);
    flight->is_trace_cut_due = flight->trace;
    return true;
}

bool tl_is_cut_done(const tl_recorder *recorder) {
    const tl_flight *flight = recorder->flight;
    tl_sampler *sampler = recorder->streams.sampler;
    return !flight->is_trace_cut_due &&
           (!sampler || tl_sampler_peek(sampler).segment == TL_LAST(&flight->segments).number);
}

static int64_t size_in(tl_arena *scratch, const char *folder, uint64_t number) {
    const char *path = tl_segment_path(scratch, folder, number);
    return path ? (int64_t)tl_os_path_info(path).size : 0;
}

// Only the last two can have grown.
void tl_measure_segments(tl_recorder *recorder) {
    tl_flight *flight = recorder->flight;
    tl_arena scratch = tl_arena_new(recorder->arena->diag);
    for (size_t i = TL_MAX(flight->segments.count, 2) - 2; i < flight->segments.count; i++) {
        tl_kept_segment *segment = &flight->segments.items[i];
        segment->bytes = size_in(&scratch, flight->trace_folder, segment->number) +
                         size_in(&scratch, flight->samples_folder, segment->number);
    }
    tl_arena_free(&scratch);
}

// TL_NEVER without a bound on size.
static int64_t room_for_segments(const tl_recorder *recorder) {
    int64_t bound = recorder->flight->options->keep_size;
    return bound ? TL_MAX(bound - tl_recording_size(&recorder->recording), bound / SEGMENTS_FRACTION)
                 : TL_NEVER;
}

static bool is_full(const tl_flight *flight, int64_t room, int64_t now) {
    const tl_kept_segment *last = &TL_LAST(&flight->segments);
    int64_t age = now - last->start, keep_time = flight->options->keep_time;
    if (age < SHORTEST_SEGMENT) return false;
    return age >= LONGEST_SEGMENT || (keep_time && age >= keep_time / SEGMENTS_PER_SPAN) ||
           last->bytes >= room / SEGMENTS_PER_SPAN;
}

static bool is_oldest_spare(const tl_recorder *recorder, int64_t room, int64_t now) {
    const tl_flight *flight = recorder->flight;
    if (flight->segments.count < 2) return false;
    if (flight->options->keep_time && flight->segments.items[1].start <= now - flight->options->keep_time)
        return true;
    // The one that is being written may still be empty.
    return flight->segments.count > 2 && tl_flight_size(recorder) > room;
}

// The code that was there at the latest rundown is named by that, and later code by events in the segments.
static void keep_names_of_oldest(tl_recorder *recorder) {
    tl_flight *flight = recorder->flight;
    int64_t first_new_code = flight->watch.first_new_code;
    if (!first_new_code || first_new_code > flight->segments.items[1].start + TL_NS_PER_SECOND) return;
    flight->watch.first_new_code = 0;
    if (!tl_renew_names(recorder)) flight->watch.first_new_code = first_new_code;
}

// Samples go first, since they are of no use without the trace.
static void drop_oldest(tl_recorder *recorder) {
    tl_flight *flight = recorder->flight;
    keep_names_of_oldest(recorder);
    tl_arena scratch = tl_arena_new(recorder->arena->diag);
    const char *folders[] = {flight->samples_folder, flight->trace_folder};
    for (size_t i = 0; i < TL_COUNT_OF(folders); i++) {
        const char *path = tl_segment_path(&scratch, folders[i], flight->segments.items[0].number);
        if (path) tl_os_remove(path);
    }
    tl_arena_free(&scratch);
    memmove(flight->segments.items, flight->segments.items + 1,
            --flight->segments.count * sizeof(tl_kept_segment));
}

bool tl_thin_kept_snapshots(const tl_recorder *recorder) {
    return tl_thin_snapshots(&recorder->recording, recorder->flight->options->keep_size / SNAPSHOTS_FRACTION);
}

static void trim_other_files(tl_recorder *recorder) {
    tl_flight *flight = recorder->flight;
    flight->snapshots_seen = recorder->status->snapshots;
    if (!tl_thin_kept_snapshots(recorder)) return;
    tl_pause_monitor(recorder->monitor);
    tl_trim_process_samples(&recorder->recording, flight->segments.items[0].start);
    tl_resume_monitor(recorder->monitor, recorder->recording.options.folder);
}

static void drop_spare_files(tl_recorder *recorder, int64_t now) {
    tl_flight *flight = recorder->flight;
    if (flight->snapshots_seen != recorder->status->snapshots) trim_other_files(recorder);
    size_t count = flight->segments.count;
    for (int64_t room = room_for_segments(recorder); is_oldest_spare(recorder, room, now);)
        drop_oldest(recorder);
    if (flight->segments.count < count) trim_other_files(recorder);
}

static void cut_trace(tl_flight *flight) {
    const tl_kept_segment *last = &TL_LAST(&flight->segments);
    if (flight->is_trace_cut_due) tl_cut_trace(flight->trace, last->number, last->start);
    flight->is_trace_cut_due = false;
}

void tl_force_cut(tl_recorder *recorder) {
    cut_trace(recorder->flight);
    while (!tl_is_cut_done(recorder) && !tl_sampler_peek(recorder->streams.sampler).failed) tl_os_sleep_ms(1);
}

void tl_rotate_segments(tl_recorder *recorder, int64_t now) {
    tl_flight *flight = recorder->flight;
    if (now >= TL_LAST(&flight->segments).start + TL_DELIVERY_TIME) cut_trace(flight);
    bool is_cut_done = tl_is_cut_done(recorder);
    tl_measure_segments(recorder);
    if (!is_cut_done) return;
    if (!flight->saving.span.folder) drop_spare_files(recorder, now);
    if (is_full(flight, room_for_segments(recorder), now)) tl_begin_segment(recorder, tl_os_monotonic_ns());
}
