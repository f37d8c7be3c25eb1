#include "readers/nettrace/nettrace.h"

#include "readers/nettrace/framing.h"
#include "readers/nettrace/v6/reader.h"

static bool read_any_version(tl_block_reader *reader, tl_stream *stream) {
    tl_stream_read(stream, NULL, strlen("Nettrace"));
    size_t available = tl_stream_fill(stream, 2 * sizeof(uint32_t));
    tl_cursor cursor = tl_cursor_of(stream->at, available);
    // From version 6 on, the magic is followed by a zero and then the version.
    uint32_t reserved = tl_read_u32(&cursor), version = tl_read_u32(&cursor);
    if (reserved != 0 || cursor.failed) return tl_read_framed_objects(reader, stream);
    if (version == TL_NETTRACE_VERSION) return tl_read_version_6(reader, stream);
    return tl_fail(reader->arena->diag, TL_ERROR_UNSUPPORTED_FORMAT,
                   "%s is nettrace version %u, and tracelift reads versions 4 to 6. Open it in PerfView, or "
                   "look for a newer tracelift.",
                   stream->name, version);
}

// A segment repeats the metadata and the stacks that it needs, and its events go on from the last one's.
static bool read_segments(tl_block_reader *reader, tl_stream *stream) {
    reader->has_forgotten_threads = reader->capture->is_segmented = stream->next_segment;
    for (;; reader->is_past_first_segment = true) {
        bool ok = read_any_version(reader, stream);
        reader->capture->bytes += tl_stream_offset(stream);
        // Bytes are left when a consumer has had enough.
        if (!ok || !stream->next_segment || tl_stream_fill(stream, 1) || !stream->next_segment(stream))
            return ok && tl_ok(reader->arena->diag);
        reader->stacks.count = 0;
    }
}

bool tl_read_nettrace(tl_arena *arena, tl_stream *stream, const tl_nettrace_readers *readers,
                      tl_capture *capture) {
    *capture = (tl_capture){.name = tl_copy_string(arena, stream->name)};
    tl_block_reader reader = {
        .arena = arena, .scratch = tl_arena_new(arena->diag), .capture = capture, .readers = readers};
    reader.batch.arena = &reader.scratch;
    for (size_t i = 0; i < TL_MOST_CONSUMERS; i++)
        if (readers->consumers[i].on_start)
            readers->consumers[i].on_start(readers->consumers[i].context, capture);
    bool ok = capture->name && read_segments(&reader, stream);
    tl_arena_free(&reader.scratch);
    for (size_t i = 0; ok && i < TL_MOST_CONSUMERS; i++)
        ok = !readers->consumers[i].on_end || readers->consumers[i].on_end(readers->consumers[i].context);
    return ok;
}

static void report_cut(tl_diag *diag, const tl_capture *capture, tl_cut_loss loss) {
    const char *name = capture->name;
    uint64_t offset = capture->bytes, events = capture->events;
    int64_t time = capture->duration_ns;
    switch (loss) {
    case TL_CUT_LOSES_ENDING: TL_DAMAGE(diag, cut_loses_ending, name, offset, time, events); break;
    case TL_CUT_LOSES_EVENTS: TL_DAMAGE(diag, cut_loses_events, name, offset, time, events); break;
    case TL_CUT_LOSES_EVENTS_BUT_NO_NAMES:
        TL_DAMAGE(diag, cut_loses_no_names, name, offset, time, events);
        break;
    case TL_CUT_LOSES_EVENTS_AND_NAMES: TL_DAMAGE(diag, cut_loses_names, name, offset, time, events); break;
    }
}

static void report_lost_events(tl_diag *diag, const tl_capture *capture) {
    uint64_t lost = capture->lost_events, all = capture->events + lost;
    if (capture->damaged_bytes)
        TL_DAMAGE(diag, events_lost, capture->name, lost, all);
    else if (capture->format_version == TL_NETTRACE_VERSION)
        TL_DAMAGE(diag, events_lost_in_kernel, capture->name, lost, all);
    else
        TL_DAMAGE(diag, events_lost_in_runtime, capture->name, lost, all);
}

bool tl_report_capture_damage(tl_diag *diag, const tl_capture *capture, tl_cut_loss loss) {
    if (capture->cut_off) report_cut(diag, capture, loss);
    if (capture->damaged_bytes)
        TL_DAMAGE(diag, capture_damaged, capture->name, capture->damaged_bytes, capture->bytes);
    if (capture->lost_events) report_lost_events(diag, capture);
    return tl_ok(diag);
}
