#include "analyzer/profile/filter.h"

#include "analyzer/pattern.h"
#include "analyzer/thread_ids.h"
#include "base/os/strings.h"
#include "base/text.h"
#include "model/time_range.h"

static const uint32_t DROPPED = TL_NONE - 1;

typedef struct {
    tl_arena *scratch;
    tl_profile *profile;
    const tl_filter *filter;
    const bool *focused, *ignored, *hidden; // By function; NULL when there is no such pattern.
    bool *kept_threads, *kept_endpoints;    // NULL keeps all.
    uint32_t *new_stacks;                   // By stack: its replacement, DROPPED, or TL_NONE until it is met.
    tl_u32_array frames;
} filtering;

bool tl_filter_is_set(const tl_filter *filter) {
    return filter->focus || filter->ignore || filter->hide || filter->own_code || filter->endpoint ||
           filter->threads.count || filter->from || filter->to != INT64_MAX;
}

static void check_pattern(tl_arena *scratch, const char *role, const char *text) {
    if (text) tl_pattern_free(tl_pattern_new(scratch, role, text));
}

bool tl_filter_check(tl_diag *diag, const tl_filter *filter) {
    tl_arena scratch = tl_arena_new(diag);
    check_pattern(&scratch, "focus", filter->focus);
    check_pattern(&scratch, "ignore", filter->ignore);
    check_pattern(&scratch, "hide", filter->hide);
    check_pattern(&scratch, "endpoint", filter->endpoint);
    TL_EACH(const char *const, thread, &filter->threads) {
        check_pattern(&scratch, "thread", *thread);
    }
    tl_arena_free(&scratch);
    return tl_is_time_range(filter->from, filter->to) ? tl_ok(diag) : TL_FAIL(diag, empty_time_range);
}

static void warn_of_no_match(tl_diag *diag, const tl_profile *profile, const char *role, const char *text) {
    tl_nearest nearest = {.typed = text};
    TL_EACH(const tl_function, function, &profile->functions) {
        tl_nearest_offer(&nearest, function->name);
        for (const char *dot = function->name; (dot = strchr(dot, '.'));) tl_nearest_offer(&nearest, ++dot);
    }
    if (nearest.best)
        TL_WARN(diag, no_function_but_similar, role, text, nearest.best);
    else
        TL_WARN(diag, no_function_matches, role, text);
}

static bool matches_function(tl_pattern *pattern, const tl_function *function) {
    return tl_pattern_matches(pattern, function->name) ||
           (function->display != function->name && tl_pattern_matches(pattern, function->display));
}

static void mark_matches(tl_arena *arena, const tl_profile *profile, const char *role, const char *text,
                         bool *matches) {
    bool any = false;
    tl_pattern *pattern = tl_pattern_new(arena, role, text);
    for (size_t i = 0; pattern && i < profile->functions.count; i++)
        if (matches_function(pattern, &profile->functions.items[i])) any = matches[i] = true;
    tl_pattern_free(pattern);
    if (!any && profile->functions.count && tl_ok(arena->diag))
        warn_of_no_match(arena->diag, profile, role, text);
}

bool *tl_match_functions(tl_arena *arena, const tl_profile *profile, const char *role, const char *patterns) {
    bool *matches = TL_NEW(arena, bool, profile->functions.count);
    char *lines = matches ? tl_copy_string(arena, patterns) : NULL;
    while (lines) mark_matches(arena, profile, role, tl_cut_field(&lines, "\n"), matches);
    return tl_ok(arena->diag) ? matches : NULL;
}

static bool keep_threads(filtering *state, const char *text) {
    const tl_profile *profile = state->profile;
    bool by_id = tl_is_id_list(text), any = false;
    tl_pattern *pattern = by_id ? NULL : tl_pattern_new(state->scratch, "thread", text);
    for (size_t i = 0; (by_id || pattern) && i < profile->threads.count; i++) {
        const tl_thread *thread = &profile->threads.items[i];
        if (by_id ? tl_lists_id(text, thread->id) : tl_pattern_matches(pattern, thread->name))
            any = state->kept_threads[i] = true;
    }
    tl_pattern_free(pattern);
    if (!any && profile->threads.count) TL_WARN(state->scratch->diag, no_thread_matches, text);
    return tl_ok(state->scratch->diag);
}

static bool keep_endpoints(filtering *state) {
    const tl_intern_table *endpoints = &state->profile->endpoints;
    bool any = false;
    if (!(state->kept_endpoints = TL_NEW(state->scratch, bool, endpoints->entries.count))) return false;
    tl_pattern *pattern = tl_pattern_new(state->scratch, "endpoint", state->filter->endpoint);
    for (uint32_t i = 0; pattern && i < endpoints->entries.count; i++)
        if (tl_pattern_matches(pattern, tl_interned_string(endpoints, i)))
            any = state->kept_endpoints[i] = true;
    tl_pattern_free(pattern);
    if (!any) TL_WARN(state->scratch->diag, no_endpoint_matches, state->filter->endpoint);
    return tl_ok(state->scratch->diag);
}

static bool has_kept_context(const filtering *state, const tl_sample *sample) {
    if (state->kept_threads && !state->kept_threads[tl_sample_thread(state->profile, sample)]) return false;
    if (!state->kept_endpoints) return true;
    uint32_t endpoint = tl_sample_endpoint(state->profile, sample);
    return endpoint != TL_NONE && state->kept_endpoints[endpoint];
}

// Above the user's frames, a cut stays in view: their callers may be the user's too.
static bool is_shown(const filtering *state, uint32_t function, uint32_t shown_so_far) {
    const tl_function *described = &state->profile->functions.items[function];
    if (state->hidden && state->hidden[function]) return false;
    if (!state->filter->own_code || described->category == TL_CATEGORY_OWN) return true;
    return shown_so_far && !described->category && strcmp(described->name, TL_CUT_FRAME) == 0;
}

// TL_NONE when there is no memory.
static uint32_t filter_stack(filtering *state, uint32_t index) {
    tl_profile *profile = state->profile;
    tl_stack stack = tl_profile_stack(profile, index);
    if (!TL_RESERVE(state->scratch, &state->frames, stack.depth)) return TL_NONE;
    uint32_t *frames = state->frames.items, depth = 0;
    bool in_focus = !state->focused;
    for (uint32_t i = 0; i < stack.depth; i++) {
        uint32_t function = profile->frames.items[stack.frames[i]].function;
        if (state->ignored && state->ignored[function]) return DROPPED;
        in_focus = in_focus || state->focused[function];
        if (is_shown(state, function, depth)) frames[depth++] = stack.frames[i];
    }
    if (!in_focus) return DROPPED;
    if (depth == stack.depth) return index;
    const char *stand_in = state->filter->own_code ? TL_OUTSIDE_FRAME : TL_HIDDEN_FRAME;
    if (!depth && (frames[depth++] = tl_profile_add_named_frame(profile, stand_in)) == TL_NONE)
        return TL_NONE;
    return tl_profile_add_stack(profile, frames, depth);
}

// The first of the part's moments that is at the bound or after it.
static uint32_t moment_at(const tl_profile *profile, size_t part, int64_t bound) {
    const tl_part *parts = profile->parts.items;
    int64_t offset = tl_from_start(bound, parts[part].duration);
    uint32_t first = parts[part].first_moment;
    uint32_t end =
        part + 1 < profile->parts.count ? parts[part + 1].first_moment : (uint32_t)profile->times.count;
    if (offset <= 0) return first;
    if (offset > parts[part].duration) return end;
    return first + (uint32_t)tl_count_up_to(profile->times.items + first, end - first,
                                            parts[part].start + offset - 1);
}

static bool filter_samples(filtering *state) {
    tl_profile *profile = state->profile;
    size_t kept = 0, next_part = 0;
    uint32_t from = 0, to = TL_NONE;
    for (size_t i = 0; i < profile->all_samples.count; i++) {
        tl_sample sample = profile->all_samples.items[i];
        for (;
             next_part < profile->parts.count && profile->parts.items[next_part].first_moment <= sample.first;
             next_part++) {
            from = moment_at(profile, next_part, state->filter->from);
            to = moment_at(profile, next_part, state->filter->to);
        }
        uint32_t first = TL_MAX(sample.first, from), end = TL_MIN(sample.first + sample.count, to);
        if (first >= end || !has_kept_context(state, &sample)) continue;
        uint32_t *stack = &state->new_stacks[sample.stack];
        if (*stack == TL_NONE && (*stack = filter_stack(state, sample.stack)) == TL_NONE) return false;
        if (*stack != DROPPED)
            profile->all_samples.items[kept++] =
                tl_sample_of(first, end - first, *stack, sample.context, sample.state);
    }
    profile->all_samples.count = kept;
    return true;
}

static bool apply(filtering *state) {
    const tl_filter *filter = state->filter;
    tl_profile *profile = state->profile;
    tl_arena *scratch = state->scratch;
    if (filter->focus) state->focused = tl_match_functions(scratch, profile, "focus", filter->focus);
    if (filter->ignore) state->ignored = tl_match_functions(scratch, profile, "ignore", filter->ignore);
    if (filter->hide) state->hidden = tl_match_functions(scratch, profile, "hide", filter->hide);
    if (filter->threads.count && !(state->kept_threads = TL_NEW(scratch, bool, profile->threads.count)))
        return false;
    TL_EACH(const char *const, thread, &filter->threads) {
        if (!keep_threads(state, *thread)) return false;
    }
    if (filter->endpoint && !keep_endpoints(state)) return false;
    state->new_stacks = tl_new_indices(scratch, tl_profile_stack_count(profile));
    return tl_ok(scratch->diag) && filter_samples(state);
}

bool tl_filter_profile(tl_profile *profile, const tl_filter *filter) {
    if (!tl_filter_is_set(filter)) return true;
    tl_arena scratch = tl_arena_new(profile->arena->diag);
    bool ok = apply(&(filtering){.scratch = &scratch, .profile = profile, .filter = filter});
    tl_arena_free(&scratch);
    return ok;
}

void tl_keep_filtered_durations(tl_profile *profile, const tl_filter *filter) {
    TL_EACH(tl_part, part, &profile->parts) {
        tl_filter own = tl_filter_for(filter, part->duration);
        part->duration = TL_MAX(TL_MIN(part->duration, own.to) - own.from, 0);
    }
}

tl_filter tl_filter_for(const tl_filter *filter, int64_t duration) {
    tl_filter own = *filter;
    own.from = tl_from_start(filter->from, duration);
    own.to = tl_from_start(filter->to, duration);
    return own;
}
