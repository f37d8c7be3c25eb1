#include "library/profile_queries.h"

#include "analyzer/pattern.h"
#include "analyzer/profile/call_tree.h"
#include "analyzer/profile/inlined.h"
#include "analyzer/profile/lines.h"
#include "analyzer/profile/totals.h"
#include "library/symbols.h"

static bool query_with_waiting(tl_catalogue *catalogue, tl_arena *arena, tl_profile_request request,
                               tl_profile *profile) {
    request.with_waiting = true;
    return tl_query_profile(catalogue, arena, &request, profile);
}

static bool jobs_stand_out(const tl_top_result *result) {
    if (result->grouping != TL_BY_FUNCTION) return false;
    int64_t weight = 0;
    TL_EACH(const tl_total, row, &result->totals.rows) {
        if (tl_category_is_job(result->profile.functions.items[row->id].category)) weight += row->self.weight;
    }
    return weight > result->totals.whole.weight / 5;
}

bool tl_query_top(tl_catalogue *catalogue, tl_arena *arena, const tl_profile_request *profile,
                  tl_top_request request, tl_top_result *result) {
    *result = (tl_top_result){.grouping = request.grouping};
    if (!query_with_waiting(catalogue, arena, *profile, &result->profile)) return false;
    const tl_profile waiting = tl_profile_left_out(&result->profile);
    if (!tl_profile_totals(arena, &result->profile, request.grouping, &result->totals) ||
        !tl_profile_totals(arena, &waiting, TL_BY_FUNCTION, &result->waiting))
        return false;
    if (request.grouping == TL_BY_FUNCTION &&
        !(result->inlined = tl_mostly_inlined_functions(arena, &result->profile)))
        return false;
    if (request.by_total) tl_sort_by_total(&result->totals);
    return !jobs_stand_out(result) ||
           tl_split_by_category(arena->diag, &result->profile, &result->categories);
}

bool tl_query_tree(tl_catalogue *catalogue, tl_arena *arena, const tl_profile_request *profile,
                   tl_tree_request request, tl_tree_result *result) {
    *result = (tl_tree_result){.shows_callers = request.callers_of != NULL};
    tl_tree_options shape = {.least_share = request.least_share,
                             .most_depth = request.most_depth ? request.most_depth : UINT32_MAX};
    if (!query_with_waiting(catalogue, arena, *profile, &result->profile)) return false;
    if (request.callers_of &&
        !(shape.callers_of = tl_match_functions(arena, &result->profile, "callers", request.callers_of)))
        return false;
    return tl_build_call_tree(arena, &result->profile, &shape, &result->tree);
}

static bool keep_matching_files(tl_arena *arena, const char *text, tl_line_totals *totals) {
    tl_pattern *pattern = tl_pattern_new(arena, "file", text);
    if (!pattern) return false;
    size_t kept = 0;
    TL_EACH(const tl_line_total, row, &totals->rows) {
        if (tl_pattern_matches(pattern, row->file)) totals->rows.items[kept++] = *row;
    }
    tl_pattern_free(pattern);
    if (!kept && totals->rows.count) TL_WARN(arena->diag, no_file_matches, text, totals->rows.items[0].file);
    totals->rows.count = kept;
    return tl_ok(arena->diag);
}

static void keep_warm_lines(const tl_profile *profile, tl_line_totals *totals) {
    size_t kept = 0;
    TL_EACH(const tl_line_total, row, &totals->rows) {
        if (tl_heat_level(tl_share(profile, row->total, totals->whole))) totals->rows.items[kept++] = *row;
    }
    totals->rows.count = kept;
}

static bool find_sources(tl_arena *arena, tl_symbol_store *symbols, tl_lines_result *result) {
    tl_map seen = {0};
    for (size_t i = 0; i < result->rows; i++) {
        tl_source_file file = {.path = result->totals.rows.items[i].file};
        if (tl_map_get(&seen, (uintptr_t)file.path) != TL_NONE) continue;
        if (!(file.source = tl_find_source(symbols, file.path)) ||
            !tl_map_put(arena, &seen, (uintptr_t)file.path, 0) || !TL_PUSH(arena, &result->files, file))
            return false;
    }
    return true;
}

static void explain_no_lines(tl_diag *diag, const tl_lines_result *result) {
    if (result->profile.parts.count && result->profile.parts.items[0].is_native_aot)
        TL_WARN(diag, native_aot_lines);
    else if (result->modules_without_symbols)
        TL_WARN(diag, no_lines_without_symbols, result->modules_without_symbols);
    else
        TL_WARN(diag, no_own_lines);
}

bool tl_query_lines(tl_catalogue *catalogue, tl_arena *arena, const tl_profile_request *profile,
                    tl_lines_request request, tl_lines_result *result) {
    *result = (tl_lines_result){0};
    tl_line_totals *totals = &result->totals;
    if (!query_with_waiting(catalogue, arena, *profile, &result->profile) ||
        !tl_total_lines(arena, &result->profile, totals))
        return false;
    tl_symbol_store *symbols = tl_catalogue_symbols(catalogue);
    result->modules_without_symbols = tl_modules_without_symbols(arena, symbols);
    if (!tl_profile_is_empty(&result->profile) && !totals->rows.count) explain_no_lines(arena->diag, result);
    if (request.files && !keep_matching_files(arena, request.files, totals)) return false;
    if (!request.by_total) tl_sort_lines_by_self(totals);
    if (request.only_warm) keep_warm_lines(&result->profile, totals);
    result->rows = TL_MIN(request.most_rows, totals->rows.count);
    return find_sources(arena, symbols, result);
}
