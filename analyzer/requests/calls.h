// Adds up the SQL commands, HTTP calls and nested activities of some requests, by name.
#pragma once

#include "analyzer/requests/division.h"

typedef struct {
    tl_call_kind kind;
    uint32_t site, votes;
    uint64_t count;
    int64_t time;
} tl_call_row;

// Set `arena`, and zero the rest.
typedef struct {
    tl_arena *arena;
    tl_intern_table names;
    TL_ARRAY(tl_call_row) rows; // By name.
    tl_map site_by_stack;
} tl_call_tally;

bool tl_tally_calls(tl_call_tally *tally, tl_divider *divider, const tl_request *request);
bool tl_list_calls(tl_arena *arena, const tl_profile *profile, const tl_call_tally *tally, size_t requests,
                   tl_endpoint *endpoint);
