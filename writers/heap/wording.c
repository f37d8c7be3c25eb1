#include "writers/heap/wording.h"

#include "base/text.h"

#include <inttypes.h>

static const char *or_empty(const char *text) {
    return text ? text : "";
}

static const char *short_name(tl_arena *arena, const char *name) {
    return or_empty(tl_short_type_name(arena, name));
}

const char *const *tl_path_type_names(tl_arena *arena, const tl_reference_path *path) {
    static const char *const none[] = {NULL};
    const char **names = TL_NEW(arena, const char *, path->length + 1);
    for (size_t i = 0; names && i < path->length; i++) names[i] = tl_step_name(&path->steps[i]);
    return names ? names : none;
}

const char *tl_show_path(tl_arena *arena, const tl_reference_path *path) {
    tl_text text = {0};
    tl_text_add_string(arena, &text, path->root);
    for (size_t i = 0; i < path->length; i++) {
        tl_text_add_string(arena, &text, " → ");
        tl_text_add_string(arena, &text, short_name(arena, tl_step_name(&path->steps[i])));
    }
    return tl_text_string(&text);
}

const char *tl_show_anchor(tl_arena *arena, const tl_heap_type *type) {
    return type->file ? tl_format(arena, "%s:%u", tl_base_name(type->file), type->line) : NULL;
}

const char *tl_show_suspect_badge(tl_arena *arena, const tl_suspect *suspect) {
    static const char *const marks[] = {"○ LOW", "● MEDIUM", "⚠ HIGH"};
    if (!suspect->streak) return NULL;
    return or_empty(tl_format(arena, "%s +%s leak (%" PRId64 " object%s)", marks[suspect->confidence],
                              tl_show_bytes(suspect->latest_bytes).text, suspect->latest_objects,
                              tl_plural((uint64_t)suspect->latest_objects)));
}

const char *tl_show_group(tl_arena *arena, const tl_suspect_group *group) {
    const char *growth = "";
    if (group->has_grown)
        growth =
            tl_format(arena, "grew by %s per snapshot and ", tl_show_bytes(group->bytes_per_snapshot).text);
    return or_empty(tl_format(arena, "%s (%s) %sholds %u growing type%s%s%s", group->root,
                              short_name(arena, group->holder->name), or_empty(growth), group->suspect_count,
                              tl_plural(group->suspect_count), group->singleton ? ", chiefly inside " : "",
                              group->singleton ? short_name(arena, group->singleton->name) : ""));
}

const char *tl_show_verdict(tl_arena *arena, const tl_leak_report *report) {
    if (report->groups.count) return tl_show_group(arena, &report->groups.items[0]);
    if (report->whole_snapshots == 0) return "Growth needs two whole snapshots, and there is none";
    if (report->whole_snapshots == 1) return "Growth needs two whole snapshots, and there is one";
    if (report->unnamed_growth)
        return or_empty(tl_format(arena, "Types without a name grew by %s between the last two snapshots",
                                  tl_show_bytes(report->unnamed_growth).text));
    if (report->largest_step < TL_DEFAULT_MIN_GROWTH)
        return "No leak: no type grew between the last two snapshots";
    return or_empty(tl_format(
        arena,
        "Nothing reached --min-growth (%s): the largest step of a type between the last two snapshots was %s",
        tl_show_bytes(report->min_growth).text, tl_show_bytes(report->largest_step).text));
}
