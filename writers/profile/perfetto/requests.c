#include "writers/profile/perfetto/requests.h"

void tl_perfetto_add_requests(tl_perfetto *trace, const tl_timeline *timeline) {
    uint64_t process = tl_perfetto_process(trace, timeline->process_id, NULL).track;
    tl_u64_array tracks = {0};
    TL_EACH(const tl_request_mark, mark, &timeline->requests) {
        while (tracks.count <= mark->row) {
            const char *name = tl_format(trace->arena, "Requests %zu", tracks.count + 1);
            if (!name || !TL_PUSH(trace->arena, &tracks, tl_perfetto_track(trace, process, name))) return;
        }
        const tl_perfetto_note notes[] = {{.name = "path", .text = mark->path},
                                          {.name = "status", .number = mark->status}};
        size_t note_count = !mark->path || !*mark->path ? 0 : mark->status ? 2 : 1;
        tl_perfetto_slice(trace, tracks.items[mark->row], timeline->start + mark->start, mark->duration,
                          mark->name, notes, note_count);
    }
}
