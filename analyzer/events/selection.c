#include "analyzer/events/selection.h"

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

// TL_NONE when there is no memory.
static uint32_t row_of(tl_event_selection *selection, const char *provider, const char *name) {
    tl_arena *arena = selection->arena;
    uint32_t row = tl_intern_string(arena, &selection->counted_names, full_name(selection, provider, name));
    if (row == selection->counts.rows.count)
        (void)TL_PUSH(arena, &selection->counts.rows, (tl_event_count){provider, name, 0});
    return tl_ok(arena->diag) ? row : TL_NONE;
}

// Events of one type share their strings, so most rows are found by the strings' addresses.
bool tl_count_event(tl_event_selection *selection, const char *provider, const char *name) {
    tl_counted_name *known = &selection->recent[(uintptr_t)name % TL_RECENT_NAMES];
    if (known->name != name || known->provider != provider)
        *known = (tl_counted_name){provider, name, row_of(selection, provider, name)};
    if (known->row == TL_NONE) return false;
    selection->counts.rows.items[known->row].count++;
    selection->counts.total++;
    return true;
}
