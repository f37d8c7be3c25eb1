// Questions about the catalogue's profile. The results are in `arena`.
#pragma once

#include "library/profiles.h"
#include "model/profile_results.h"

typedef struct {
    tl_grouping grouping;
    bool by_total; // Rank with callees, not by self.
} tl_top_request;

bool tl_query_top(tl_catalogue *catalogue, tl_arena *arena, const tl_profile_request *profile,
                  tl_top_request request, tl_top_result *result);

typedef struct {
    const char *callers_of; // Patterns, one per line; NULL for the tree from the roots down.
    double least_share;     // Smaller branches are left out.
    uint32_t most_depth;    // 0 for no limit.
} tl_tree_request;

bool tl_query_tree(tl_catalogue *catalogue, tl_arena *arena, const tl_profile_request *profile,
                   tl_tree_request request, tl_tree_result *result);

typedef struct {
    const char *files; // Patterns for paths, one per line; NULL keeps all.
    bool by_total;
    bool only_warm; // Leave out the lines without heat.
    size_t most_rows;
} tl_lines_request;

// The sources belong to the catalogue.
bool tl_query_lines(tl_catalogue *catalogue, tl_arena *arena, const tl_profile_request *profile,
                    tl_lines_request request, tl_lines_result *result);
