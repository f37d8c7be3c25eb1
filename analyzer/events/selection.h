// Chooses events by name, thread and time, and counts them.
#pragma once

#include "analyzer/pattern.h"
#include "analyzer/thread_ids.h"
#include "base/intern.h"
#include "base/text.h"
#include "model/event_counts.h"

typedef struct {
    const char *keep, *ignore; // Patterns for Provider/Name; may be NULL.
    const char *fields;        // A pattern for the fields as text; may be NULL.
    tl_string_array threads;   // Ids, or lists of ids. Empty keeps all.
    int64_t from, to;          // `to` is not included.
} tl_event_filter;

enum {
    TL_RECENT_NAMES = 61
};

typedef struct {
    const char *provider, *name;
    uint32_t row;
} tl_counted_name;

typedef struct {
    tl_arena *arena;
    const tl_event_filter *filter;
    tl_pattern *keep, *ignore, *fields;
    tl_text full_name;
    tl_event_counts counts;
    tl_intern_table counted_names; // In the order of the rows, until they are sorted.
    tl_counted_name recent[TL_RECENT_NAMES];
} tl_event_selection;

// End it even if this fails.
bool tl_begin_event_selection(tl_arena *arena, const tl_event_filter *filter, tl_event_selection *selection);
// Sorts the counts, which stay valid.
void tl_end_event_selection(tl_event_selection *selection);

bool tl_selects_event_name(tl_event_selection *selection, const char *provider, const char *name);
// The names must stay as they are for as long as the selection and its counts are used.
bool tl_count_event(tl_event_selection *selection, const char *provider, const char *name);

// Inline, because it is asked of every event.
static inline bool tl_selects_event_at(const tl_event_selection *selection, uint64_t thread_id,
                                       int64_t time) {
    const tl_event_filter *filter = selection->filter;
    if (time < filter->from || time >= filter->to) return false;
    TL_EACH(const char *const, ids, &filter->threads) {
        if (tl_lists_id(*ids, thread_id)) return true;
    }
    return !filter->threads.count;
}
