#include "writers/profile/perfetto/timeline.h"

#include "writers/profile/export.h"
#include "writers/profile/perfetto/requests.h"

// The kinds of mark come first, and belong to a thread. The rest belong to the process.
enum {
    TRACK_PAUSES = TL_MARK_KINDS,
    TRACK_COLLECTIONS,
    TRACK_BACKGROUND,
    TRACK_HEAP,
    TRACK_AREAS,
    TRACK_KINDS = TRACK_AREAS + TL_HEAP_AREAS
};

static const char *const track_names[TRACK_KINDS] = {"Exceptions",
                                                     "Lock waits",
                                                     "JIT",
                                                     "State",
                                                     "GC pauses",
                                                     "GC",
                                                     "Background GC",
                                                     "Heap",
                                                     "Heap: generation 0",
                                                     "Heap: generation 1",
                                                     "Heap: generation 2",
                                                     "Heap: large objects",
                                                     "Heap: pinned objects"};

typedef struct {
    tl_perfetto *trace;
    const tl_profile *profile;
    const tl_timeline *timeline;
    tl_map track_numbers; // By the parent's track and the kind.
} timeline_writer;

// A track is described when it is first used, so that none is empty.
static uint64_t track_under(timeline_writer *writer, tl_perfetto_owner owner, size_t kind) {
    tl_perfetto *trace = writer->trace;
    uint32_t *track = tl_map_at(trace->arena, &writer->track_numbers, owner.track * TRACK_KINDS + kind);
    if (!track || *track != TL_NONE) return track ? *track : 0;
    const char *name = track_names[kind];
    if (kind >= TRACK_HEAP)
        return *track = (uint32_t)tl_perfetto_counter_track(trace, owner.track, name,
                                                            PERFETTO__COUNTER_DESCRIPTOR__UNIT__BYTES);
    // The UI lists a thread's tracks beside it, not under it.
    if (kind < TL_MARK_KINDS) name = tl_format(trace->arena, "%s %u", name, owner.tid);
    return *track = (uint32_t)tl_perfetto_track(trace, owner.track, name);
}

static uint64_t process_track(timeline_writer *writer, size_t kind) {
    return track_under(writer, tl_perfetto_process(writer->trace, writer->timeline->process_id, NULL), kind);
}

static void write_size(timeline_writer *writer, size_t kind, int64_t time, int64_t bytes) {
    if (bytes != TL_NOT_MEASURED)
        tl_perfetto_counter(writer->trace, process_track(writer, kind), writer->timeline->start + time,
                            bytes);
}

static void write_collection(timeline_writer *writer, const tl_collection *collection) {
    static const char *const names[TL_GENERATIONS] = {"Generation 0", "Generation 1", "Generation 2"};
    const tl_perfetto_note all[] = {
        {.name = "number", .number = collection->number},
        {.name = "reason", .text = tl_gc_reason_name(collection->reason)},
        {.name = "kind", .text = tl_gc_kind_name(collection->kind)},
        {.name = "pause_ns", .number = collection->pause},
        {.name = "bytes_before", .number = collection->bytes_before},
        {.name = "bytes_after", .number = collection->bytes_after},
        {.name = "promoted_bytes", .number = collection->bytes_promoted},
    };
    tl_perfetto_note notes[TL_COUNT_OF(all)];
    size_t count = 0;
    for (size_t i = 0; i < TL_COUNT_OF(all); i++)
        if (all[i].number != TL_NOT_MEASURED) notes[count++] = all[i];
    uint64_t track =
        process_track(writer, collection->kind == TL_GC_BACKGROUND ? TRACK_BACKGROUND : TRACK_COLLECTIONS);
    tl_perfetto_slice(writer->trace, track, writer->timeline->start + collection->start,
                      collection->finished ? collection->end - collection->start : 0,
                      names[collection->generation], notes, count);
    write_size(writer, TRACK_HEAP, collection->start, collection->bytes_before);
    write_size(writer, TRACK_HEAP, collection->end, collection->bytes_after);
    for (size_t area = 0; area < TL_HEAP_AREAS; area++)
        write_size(writer, TRACK_AREAS + area, collection->end, collection->area_bytes[area]);
}

static void write_mark(timeline_writer *writer, const tl_mark *mark, const char *thread_name) {
    static const char *const unnamed[TL_MARK_KINDS] = {"Exception", "Lock wait", "Compilation", "State"};
    tl_perfetto *trace = writer->trace;
    tl_perfetto_owner thread =
        tl_perfetto_thread(trace, writer->timeline->process_id, mark->thread_id, thread_name);
    uint64_t track = track_under(writer, thread, mark->kind);
    int64_t start = writer->timeline->start + mark->start;
    const char *name = mark->name ? mark->name : unnamed[mark->kind];
    tl_perfetto_note note = {.name = mark->kind == TL_MARK_EXCEPTION ? "message" : "tier",
                             .text = mark->detail};
    if (mark->kind == TL_MARK_EXCEPTION)
        tl_perfetto_instant(trace, track, start, name, &note, mark->detail != NULL);
    else
        tl_perfetto_slice(trace, track, start, mark->duration, name, &note, mark->detail != NULL);
}

// The profile's own tracks show these already.
static bool is_the_metric(const tl_profile *profile, tl_mark_kind kind) {
    return (profile->metric == TL_METRIC_EXCEPTIONS && kind == TL_MARK_EXCEPTION) ||
           (profile->metric == TL_METRIC_CONTENTION && kind == TL_MARK_LOCK_WAIT);
}

static void write_marks(timeline_writer *writer) {
    const tl_profile *profile = writer->profile;
    tl_map threads = {0};
    for (uint32_t i = 0; i < profile->threads.count; i++)
        if (profile->threads.items[i].process_id == writer->timeline->process_id)
            tl_map_put(writer->trace->arena, &threads, profile->threads.items[i].id, i);
    TL_EACH(const tl_mark, mark, &writer->timeline->marks) {
        uint32_t thread = tl_map_get(&threads, mark->thread_id);
        if (!is_the_metric(profile, mark->kind))
            write_mark(writer, mark, thread == TL_NONE ? NULL : profile->threads.items[thread].name);
    }
    tl_map_release(writer->trace->arena, &threads);
}

bool tl_perfetto_add_timelines(tl_perfetto *trace, const tl_profile *profile) {
    timeline_writer writer = {.trace = trace, .profile = profile};
    TL_EACH(const tl_timeline, timeline, &profile->timelines) {
        writer.timeline = timeline;
        tl_perfetto_process(trace, timeline->process_id,
                            tl_program_name(trace->arena, timeline->command_line));
        TL_EACH(const tl_gc_pause, pause, &timeline->gc.pauses) {
            tl_perfetto_slice(trace, process_track(&writer, TRACK_PAUSES), timeline->start + pause->start,
                              pause->duration, "GC pause", NULL, 0);
        }
        TL_EACH(const tl_collection, collection, &timeline->gc.collections)
            write_collection(&writer, collection);
        write_marks(&writer);
        tl_perfetto_add_requests(trace, timeline);
    }
    return tl_ok(trace->arena->diag);
}
