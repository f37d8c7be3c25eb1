// Adds up the pieces of some requests, by kind and site.
#pragma once

#include "analyzer/requests/division.h"

typedef struct {
    tl_part_kind kind;
    uint32_t site;
    int64_t time; // For CPU time, that of the samples.
} tl_tally_row;

// Set `arena`, and zero the rest.
typedef struct {
    tl_arena *arena;
    uint64_t requests;
    TL_ARRAY(tl_tally_row) rows;
    tl_map row_by_key;
    int64_t running, sampled;                 // Time known to be CPU time; that of all samples.
    int64_t unexplained, unexplained_sampled; // Other time on threads, and that of the samples in it.
} tl_tally;

bool tl_tally_request(tl_tally *tally, tl_divider *divider, const tl_request *request);
// Call it after the last request. The rows are then per request and add up to the mean time.
bool tl_finish_tally(tl_tally *tally);
// 0 if there is no such row.
int64_t tl_tallied_time(const tl_tally *tally, tl_part_kind kind, uint32_t site);

// Its strings are the profile's.
tl_request_site tl_describe_site(const tl_profile *profile, uint32_t site);
// The largest first.
bool tl_list_parts(tl_arena *arena, const tl_profile *profile, const tl_tally *tally,
                   tl_request_part_array *parts);
// What `slow` has notably more of than `usual`, the largest difference first.
bool tl_list_differences(tl_arena *arena, const tl_profile *profile, const tl_tally *slow,
                         const tl_tally *usual, tl_request_part_array *parts);
// One request's steps in order. Those under a two-hundredth of its time go to the step before.
bool tl_list_steps(tl_arena *arena, tl_divider *divider, const tl_request *request,
                   tl_request_part_array *steps);
