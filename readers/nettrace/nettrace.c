#include "readers/nettrace/nettrace.h"

#include "base/units.h"
#include "readers/nettrace/framing.h"
#include "readers/nettrace/v6/reader.h"

static bool read_any_version(tl_block_reader *reader, tl_stream *stream) {
    tl_stream_read(stream, NULL, strlen("Nettrace"));
    size_t available = tl_stream_fill(stream, 2 * sizeof(uint32_t));
    tl_cursor cursor = tl_cursor_of(stream->at, available);
    // From version 6, a zero stands where the older framing begins.
    uint32_t reserved = tl_read_u32(&cursor), version = tl_read_u32(&cursor);
    if (reserved != 0 || cursor.failed) return tl_read_framed_objects(reader, stream);
    if (version == TL_NETTRACE_VERSION) return tl_read_version_6(reader, stream);
    return tl_fail(reader->arena->diag, TL_ERROR_UNSUPPORTED_FORMAT,
                   "%s is nettrace version %u, and tracelift reads versions 4 to 6. Open it in PerfView, or "
                   "look for a newer tracelift.",
                   stream->name, version);
}

bool tl_read_nettrace(tl_arena *arena, tl_stream *stream, const tl_nettrace_readers *readers,
                      tl_capture *capture) {
    *capture = (tl_capture){.name = tl_copy_string(arena, stream->name)};
    tl_block_reader reader = {
        .arena = arena, .scratch = tl_arena_new(arena->diag), .capture = capture, .readers = readers};
    for (size_t i = 0; i < TL_MOST_CONSUMERS; i++)
        if (readers->consumers[i].on_start)
            readers->consumers[i].on_start(readers->consumers[i].context, capture);
    bool ok = capture->name && read_any_version(&reader, stream);
    capture->bytes = tl_stream_offset(stream);
    tl_arena_free(&reader.scratch);
    for (size_t i = 0; ok && i < TL_MOST_CONSUMERS; i++)
        ok = !readers->consumers[i].on_end || readers->consumers[i].on_end(readers->consumers[i].context);
    return ok;
}

bool tl_report_capture_damage(tl_diag *diag, const tl_capture *capture, const char *cut_costs) {
    if (capture->cut_off)
        tl_damage(diag, "CUT_OFF",
                  "%s is cut off at byte %s, %s into the recording. The %s events before that are used; %s",
                  capture->name, tl_show_count((int64_t)capture->bytes).text,
                  tl_show_duration(capture->duration_ns).text, tl_show_count((int64_t)capture->events).text,
                  cut_costs);
    if (capture->damaged_bytes)
        tl_damage(diag, "DAMAGED_BLOCKS",
                  "%s is damaged: %s of %s could not be read, and the events and stacks there are missing.",
                  capture->name, tl_show_bytes((int64_t)capture->damaged_bytes).text,
                  tl_show_bytes((int64_t)capture->bytes).text);
    if (capture->lost_events)
        tl_damage(diag, "EVENTS_LOST", "%s lost %s of %s events, so totals are too low.%s", capture->name,
                  tl_show_count((int64_t)capture->lost_events).text,
                  tl_show_count((int64_t)(capture->events + capture->lost_events)).text,
                  capture->damaged_bytes ? ""
                  : capture->format_version == TL_NETTRACE_VERSION
                      ? " The kernel's buffer was full: record at a lower rate."
                      : " The runtime's buffer was full: record with a larger one, or with fewer providers.");
    return tl_ok(diag);
}
