#include "writers/heap/wording.h"

#include "base/text.h"
#include "writers/heap/process_text.h"

#include <inttypes.h>

enum {
    MOST_TYPES_NAMED = 3,
    MINOR_PART = 10, // A type with less than one part in this many of a leak is not worth its name.
};

static const char *or_empty(const char *text) {
    return text ? text : "";
}

const char *tl_show_anchor(tl_arena *arena, const tl_heap_type *type) {
    return type->file ? tl_format(arena, "%s:%u", tl_base_name(type->file), type->line) : NULL;
}

// C# moves the variables of an async method or a closure into a class of its own. NULL for any other holder.
static const char *show_variable(tl_arena *arena, const tl_holder *holder) {
    const char *name = tl_show_type(arena, holder->type), *generated = strstr(name, "+<");
    if (!generated || !holder->field) return NULL;
    const char *method = generated + strspn(generated, "+<");
    int length = (int)strcspn(method, ">");
    return tl_format(arena, "variable %s in %.*s%s%.*s", holder->field, (int)(generated - name), name,
                     length ? "." : "", length, method);
}

const char *tl_show_holder(tl_arena *arena, const tl_holder *holder) {
    const char *variable = holder->is_own && !holder->root ? show_variable(arena, holder) : NULL;
    if (variable) return variable;
    if (!holder->root) return tl_show_member(arena, holder->type, holder->field, holder->certainty);
    return or_empty(tl_format(arena, "%s (%s)", holder->root, tl_show_type(arena, holder->type)));
}

static void add_to_list(tl_arena *arena, tl_text *list, const char *item) {
    tl_text_add_string(arena, list, list->count ? ", " : "");
    tl_text_add_string(arena, list, or_empty(item));
}

// The user's own type comes first, since it tells most.
static const char *show_chief_types(tl_arena *arena, const tl_leak *leak) {
    tl_text list = {0};
    size_t named = leak->element != NULL;
    if (leak->element) add_to_list(arena, &list, tl_show_type(arena, leak->element->name));
    TL_EACH(const tl_leaked_type, leaked, &leak->types) {
        bool is_minor =
            leaked != leak->types.items && leaked->bytes_per_snapshot < leak->bytes_per_snapshot / MINOR_PART;
        if (leaked->type == leak->element || is_minor || named++ >= MOST_TYPES_NAMED) continue;
        add_to_list(arena, &list, tl_show_type(arena, leaked->type->name));
    }
    return tl_text_string(&list);
}

const char *tl_show_leak(tl_arena *arena, const tl_leak *leak) {
    const char *line = leak->file ? tl_format(arena, " (%s:%u)", tl_base_name(leak->file), leak->line) : NULL;
    return or_empty(tl_format(arena, "%s%s grows by %s per snapshot: %s",
                              tl_show_holder(arena, &leak->holder), or_empty(line),
                              tl_show_bytes(leak->bytes_per_snapshot).text, show_chief_types(arena, leak)));
}

const char *tl_confidence_mark(tl_confidence confidence) {
    static const char *const marks[] = {"○ LOW", "● MEDIUM", "⚠ HIGH"};
    return marks[confidence];
}

const char *tl_show_leak_badge(tl_arena *arena, const tl_leak *leak) {
    return or_empty(tl_format(arena, "%s +%s per snapshot", tl_confidence_mark(leak->confidence),
                              tl_show_bytes(leak->bytes_per_snapshot).text));
}

const char *tl_show_subscribers(tl_arena *arena, const tl_leak *leak) {
    tl_text list = {0};
    TL_EACH(const tl_subscribers, subscribers, &leak->subscribers)
        add_to_list(arena, &list,
                    tl_format(arena, "%s × %s", tl_show_count(subscribers->count).text,
                              tl_show_type(arena, subscribers->type->name)));
    return list.count ? tl_text_string(&list) : NULL;
}

const char *tl_show_suspect_badge(tl_arena *arena, const tl_suspect *suspect) {
    if (!suspect->streak) return NULL;
    return or_empty(tl_format(arena, "%s +%s leak (%" PRId64 " object%s)",
                              tl_confidence_mark(suspect->confidence),
                              tl_show_bytes(suspect->latest_bytes).text, suspect->latest_objects,
                              tl_plural((uint64_t)suspect->latest_objects)));
}

const char *tl_show_group(tl_arena *arena, const tl_suspect_group *group) {
    const char *growth = "";
    if (group->has_grown)
        growth =
            tl_format(arena, "grew by %s per snapshot and ", tl_show_bytes(group->bytes_per_snapshot).text);
    return or_empty(tl_format(arena, "%s (%s) %sholds %u growing type%s%s%s", group->root,
                              tl_show_type(arena, group->holder->name), or_empty(growth),
                              group->suspect_count, tl_plural(group->suspect_count),
                              group->singleton ? ", chiefly inside " : "",
                              group->singleton ? tl_show_type(arena, group->singleton->name) : ""));
}

const tl_leak *tl_chief_leak(const tl_leak_report *report) {
    const tl_leak *chief = NULL;
    TL_EACH(const tl_leak, leak, &report->leaks) {
        if (!chief || leak->confidence > chief->confidence) chief = leak;
    }
    return chief;
}

static const char *show_absence(tl_arena *arena, const tl_leak_report *report) {
    const tl_snapshot *last = &report->last->snapshot;
    if (report->unnamed_growth)
        return tl_format(arena, "Types without a name grew by %s between the last two snapshots",
                         tl_show_bytes(report->unnamed_growth).text);
    if (!report->suspects.count && report->largest_step >= TL_DEFAULT_MIN_GROWTH)
        return tl_format(arena,
                         "Nothing reached --min-growth (%s): the largest step of a type between the last two "
                         "snapshots was %s",
                         tl_show_bytes(report->min_growth).text, tl_show_bytes(report->largest_step).text);
    if (tl_is_fragmented(last->bytes, last->space.free_bytes))
        return tl_format(arena, "No leak, but the heap has %s of free space between %s of objects",
                         tl_show_bytes(last->space.free_bytes).text, tl_show_bytes(last->bytes).text);
    if (!report->suspects.count) return "No leak: no type grew between the last two snapshots";
    return "No leak stands out: what grew is small, or looks like warm-up";
}

const char *tl_show_verdict(tl_arena *arena, const tl_leak_report *report) {
    const tl_leak *chief = tl_chief_leak(report);
    const tl_process_memory *process = &report->process;
    if (report->whole_snapshots == 0) return "Growth needs two whole snapshots, and there is none";
    if (report->whole_snapshots == 1) return "Growth needs two whole snapshots, and there is one";
    if (process->is_unmanaged_leak && (!chief || process->unmanaged_per_step > chief->bytes_per_snapshot))
        return or_empty(tl_format(arena,
                                  "Unmanaged memory grows by %s per snapshot, outside the managed heap",
                                  tl_show_bytes(process->unmanaged_per_step).text));
    if (report->has_unexplained_growth && report->groups.count)
        return tl_show_group(arena, &report->groups.items[0]);
    return chief ? tl_show_leak(arena, chief) : or_empty(show_absence(arena, report));
}
