#include "recorder/flight/thinning.h"

#include "base/output.h"
#include "base/units.h"
#include "model/process_samples.h"
#include "readers/input/inputs.h"

#include <stddef.h>
#include <stdlib.h>

enum {
    LONGEST_LINE = 512
};

typedef struct {
    tl_string_array files;
    tl_i64_array times;
} snapshot_list;

static bool list_snapshots(tl_arena *arena, const tl_recording *recording, snapshot_list *list) {
    const char *folder = tl_recording_path(arena, recording, "");
    const tl_recording_notes *notes = folder ? tl_notes_in_folder(arena, folder) : NULL;
    for (uint32_t i = 0; notes && i < notes->captures.count; i++) {
        const tl_listed_capture *listed = &notes->captures.items[i];
        const char *file = tl_interned_string(&notes->file_names, i);
        if (listed->kind != TL_LISTED_HEAP || file != tl_base_name(file) ||
            !tl_ends_with(file, ".nettrace.zst"))
            continue;
        if (!TL_PUSH(arena, &list->files, file) || !TL_PUSH(arena, &list->times, listed->start_clock_ns))
            return false;
    }
    return tl_ok(arena->diag);
}

// The gap that it would leave, for its age.
size_t tl_least_missed_snapshot(const int64_t *times, size_t count) {
    size_t least = 0;
    double least_loss = 0;
    for (size_t i = 1; i + 1 < count; i++) {
        double gap = (double)times[i + 1] - (double)times[i - 1],
               age = (double)times[count - 1] - (double)times[i];
        double loss = gap / TL_MAX(age, 1);
        if (least && loss >= least_loss) continue;
        least = i;
        least_loss = loss;
    }
    return least;
}

static const char *twin_of(tl_arena *arena, const char *walk) {
    return tl_format(arena, "%.*s.gcdump", (int)(strlen(walk) - strlen(".nettrace.zst")), walk);
}

static int64_t size_of(tl_arena *arena, const tl_recording *recording, const snapshot_list *list) {
    uint64_t size = 0;
    TL_EACH(const char *const, file, &list->files) {
        const char *walk = tl_recording_path(arena, recording, *file),
                   *twin = walk ? twin_of(arena, walk) : NULL;
        if (twin) size += tl_os_path_info(walk).size + tl_os_path_info(twin).size;
    }
    return (int64_t)size;
}

// The twin goes first: without its walk or the manifest's entry it would count as a snapshot of its own.
static bool drop_snapshot(tl_arena *arena, const tl_recording *recording, snapshot_list *list, size_t index) {
    const char *file = list->files.items[index], *twin = twin_of(arena, file);
    if (!twin) return false;
    tl_remove_from_recording(recording, twin);
    tl_remove_from_recording(recording, file);
    size_t later = --list->files.count - index;
    list->times.count--;
    memmove((void *)&list->files.items[index], (void *)&list->files.items[index + 1], later * sizeof file);
    memmove(&list->times.items[index], &list->times.items[index + 1], later * sizeof(int64_t));
    return tl_unlist_capture(recording, file);
}

bool tl_thin_snapshots(const tl_recording *recording, int64_t most_bytes) {
    tl_arena scratch = tl_arena_new(recording->arena->diag);
    snapshot_list list = {0};
    bool ok = list_snapshots(&scratch, recording, &list);
    while (ok && list.files.count > 1 &&
           (list.files.count > TL_MOST_KEPT_SNAPSHOTS ||
            (most_bytes && size_of(&scratch, recording, &list) > most_bytes)))
        ok = drop_snapshot(&scratch, recording, &list,
                           tl_least_missed_snapshot(list.times.items, list.times.count));
    tl_arena_free(&scratch);
    return ok;
}

static bool is_before_snapshot(const char *line) {
    const size_t column = offsetof(tl_process_sample, before_snapshot) / sizeof(int64_t);
    for (size_t i = 0; line && i < column; i++) line = strchr(line + 1, ',');
    return line && line[1] == '1';
}

// The time is the first column. A snapshot's sample is taken just as the snapshot begins.
static bool is_kept(const char *line, const snapshot_list *snapshots, int64_t start) {
    char *end = NULL;
    int64_t time = strtoll(line, &end, 10);
    if (end == line || time >= start) return true;
    if (!is_before_snapshot(line)) return false;
    TL_EACH(const int64_t, taken, &snapshots->times) {
        if (*taken >= time && *taken - time < TL_NS_PER_SECOND / 10) return true;
    }
    return false;
}

static void copy_kept_lines(tl_stream *stream, tl_output *out, const snapshot_list *snapshots,
                            int64_t start) {
    for (size_t available; (available = tl_stream_fill(stream, LONGEST_LINE));) {
        char line[LONGEST_LINE];
        const uint8_t *end = memchr(stream->at, '\n', TL_MIN(available, sizeof line - 1));
        if (!end) return;
        line[tl_stream_read(stream, line, (size_t)(end + 1 - stream->at))] = '\0';
        if (is_kept(line, snapshots, start)) tl_write_string(out, line);
    }
}

bool tl_trim_process_samples(const tl_recording *recording, int64_t start) {
    tl_arena scratch = tl_arena_new(recording->arena->diag);
    snapshot_list snapshots = {0};
    const char *path = tl_recording_path(&scratch, recording, TL_PROCESS_SAMPLES_FILE);
    int descriptor = path && list_snapshots(&scratch, recording, &snapshots) ? tl_os_open(path) : -1;
    tl_stream *stream = descriptor >= 0 ? tl_stream_of_descriptor(&scratch, path, descriptor) : NULL;
    tl_output *out = stream ? tl_output_to_file(&scratch, path, 0600) : NULL;
    if (out) copy_kept_lines(stream, out, &snapshots, start);
    if (descriptor >= 0) tl_os_close(descriptor);
    if (out) tl_output_close(out);
    tl_arena_free(&scratch);
    return tl_ok(recording->arena->diag);
}
