#include "analyzer/events/selection.h"

#include "analyzer/thread_ids.h"

static tl_pattern *compile(tl_arena *arena, const char *role, const char *text) {
    return text ? tl_pattern_new(arena, role, text) : NULL;
}

bool tl_begin_event_selection(tl_arena *arena, const tl_event_filter *filter, tl_event_selection *selection) {
    *selection = (tl_event_selection){.arena = arena, .filter = filter};
    selection->keep = compile(arena, "filter", filter->keep);
    selection->ignore = compile(arena, "ignore", filter->ignore);
    selection->fields = compile(arena, "grep", filter->fields);
    return tl_ok(arena->diag);
}

static int compare_counts(const void *left, const void *right) {
    const tl_event_count *a = left, *b = right;
    if (a->count != b->count) return TL_COMPARE(b->count, a->count);
    int order = strcmp(a->provider, b->provider);
    return order ? order : strcmp(a->name, b->name);
}

void tl_end_event_selection(tl_event_selection *selection) {
    TL_SORT(&selection->counts.rows, compare_counts);
    tl_pattern_free(selection->keep);
    tl_pattern_free(selection->ignore);
    tl_pattern_free(selection->fields);
}

static const char *full_name(tl_event_selection *selection, const char *provider, const char *name) {
    tl_text *text = &selection->full_name;
    text->count = 0;
    tl_text_add_string(selection->arena, text, provider);
    tl_text_add_string(selection->arena, text, "/");
    tl_text_add_string(selection->arena, text, name);
    return tl_text_string(text);
}

// The bare name is tried too, so that "^GCStart$" means what it seems to.
static bool names_match(tl_event_selection *selection, tl_pattern *pattern, const char *provider,
                        const char *name) {
    return tl_pattern_matches(pattern, name) ||
           tl_pattern_matches(pattern, full_name(selection, provider, name));
}

bool tl_selects_event_name(tl_event_selection *selection, const char *provider, const char *name) {
    if (selection->keep && !names_match(selection, selection->keep, provider, name)) return false;
    return !selection->ignore || !names_match(selection, selection->ignore, provider, name);
}

bool tl_selects_event_at(const tl_event_selection *selection, uint64_t thread_id, int64_t time) {
    const tl_event_filter *filter = selection->filter;
    if (time < filter->from || time >= filter->to) return false;
    TL_EACH(const char *const, ids, &filter->threads) {
        if (tl_lists_id(*ids, thread_id)) return true;
    }
    return !filter->threads.count;
}

// Events of one kind tend to follow each other, and then share their strings.
static bool repeats_last(const tl_event_selection *selection, const char *provider, const char *name) {
    if (!selection->counts.rows.count) return false;
    const tl_event_count *last = &selection->counts.rows.items[selection->last_counted];
    return last->provider == provider && last->name == name;
}

bool tl_count_event(tl_event_selection *selection, const char *provider, const char *name) {
    tl_arena *arena = selection->arena;
    tl_event_counts *counts = &selection->counts;
    if (!repeats_last(selection, provider, name)) {
        uint32_t index =
            tl_intern_string(arena, &selection->counted_names, full_name(selection, provider, name));
        if (index == counts->rows.count)
            (void)TL_PUSH(arena, &counts->rows, (tl_event_count){provider, name, 0});
        if (!tl_ok(arena->diag)) return false;
        selection->last_counted = index;
    }
    counts->rows.items[selection->last_counted].count++;
    counts->total++;
    return true;
}
