#include "recorder/flight/saved_span.h"

#include "base/os/file.h"
#include "base/units.h"
#include "model/process_samples.h"
#include "readers/input/segments.h"
#include "recorder/flight/folder_tree.h"
#include "recorder/flight/hard_link.h"

static tl_recording as_recording(tl_saved_span *span) {
    return (tl_recording){.options.folder = span->folder, .arena = &span->arena, .root = -1};
}

// The recorder only ever replaces a file or appends to a segment, so a link is as good as a copy.
static bool share_file(tl_diag *diag, const char *from, const char *to, bool is_segment) {
    tl_file_info original = tl_os_path_info(from), copy = tl_os_path_info(to);
    if (original.kind != TL_FILE_REGULAR) return true;
    if (copy.kind != TL_FILE_MISSING)
        return !is_segment || copy.size >= original.size || tl_copy_file(diag, from, to);
    return tl_link_file(from, to) || tl_copy_file(diag, from, to);
}

static bool take_over(tl_saved_span *span, const tl_recording *recording, const char *name,
                      uint64_t first_left_out) {
    tl_arena *arena = &span->arena;
    const char *from = tl_recording_path(arena, recording, name),
               *to = tl_format(arena, "%s/%s", span->folder, name);
    bool is_segment = tl_segment_folder_length(name);
    if (!from || !to) return false;
    if (tl_ends_with(name, "/")) return tl_os_make_folder(to, 0700) || tl_ok(arena->diag);
    bool is_unfinished = tl_base_name(name)[0] == '.' && !tl_starts_with(name, "sources/");
    if (is_unfinished || (is_segment && tl_segment_number(name) >= first_left_out)) return true;
    if (strcmp(name, TL_MANIFEST_NAME) == 0 || strcmp(name, TL_PROCESS_SAMPLES_FILE) == 0)
        return tl_copy_file(arena->diag, from, to);
    return share_file(arena->diag, from, to, is_segment);
}

bool tl_update_saved_span(tl_saved_span *span, const tl_recording *from, uint64_t first_left_out) {
    static const char *const skipped[] = {TL_SAVES_FOLDER, NULL};
    tl_string_array names = {0};
    if (!tl_list_tree(&span->arena, from->options.folder, skipped, &names)) return false;
    TL_EACH(const char *const, name, &names) {
        if (!take_over(span, from, *name, first_left_out)) return false;
    }
    tl_recording saved = as_recording(span);
    const tl_firing *firing = &span->firing;
    return tl_set_in_manifest(&saved, "trigger", "{ss ss sI sI}", "kind", tl_trigger_name(firing->rule->kind),
                              "rule", firing->rule->text, "clock_ns", (long long)firing->time, "value",
                              (long long)firing->value);
}

size_t tl_count_saved_spans(tl_diag *diag, const char *saves_folder) {
    tl_arena scratch = tl_arena_new(diag);
    size_t count = tl_list_numbered_folders(&scratch, saves_folder, "").count;
    tl_arena_free(&scratch);
    return count;
}

bool tl_begin_saved_span(tl_diag *diag, const tl_recording *from, const char *saves_folder, tl_firing firing,
                         tl_saved_span *span) {
    *span = (tl_saved_span){.arena = tl_arena_new(diag), .firing = firing};
    tl_string_array earlier = tl_list_numbered_folders(&span->arena, saves_folder, "");
    span->folder = tl_format(&span->arena, "%s/%03llu-%s", saves_folder,
                             (unsigned long long)tl_next_folder_number(&earlier, ""),
                             tl_trigger_name(firing.rule->kind));
    if (!span->folder) return false;
    tl_os_make_folder(saves_folder, 0700);
    if (!tl_os_make_folder(span->folder, 0700)) return tl_fail_errno(diag, "make the folder", span->folder);
    return tl_update_saved_span(span, from, UINT64_MAX);
}

bool tl_seal_saved_span(tl_saved_span *span, int64_t start, int64_t end) {
    tl_recording saved = as_recording(span);
    return tl_end_growing_captures(&saved, end) &&
           tl_set_in_manifest(&saved, "end", "{ss sI}", "reason", "trigger", "duration_ms",
                              (long long)((end - start) / TL_NS_PER_MS));
}
