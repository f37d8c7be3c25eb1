#include "analyzer/compare/inference/call_sites.h"

#include "base/map.h"

// The lines of one function that call one other function.
typedef struct {
    uint32_t callee;
    uint32_t seen[TL_SIDES], large[TL_SIDES];
    bool is_approximate; // Then it may have any number of lines.
} call_edge;

typedef struct {
    uint32_t edge;
    bool is_approximate;
    double amounts[TL_SIDES];
} call_site;

typedef struct {
    const tl_study *study;
    TL_ARRAY(call_edge) edges;
    TL_ARRAY(call_site) sites;
    tl_map edge_indices, site_indices;
} site_list;

static uint32_t find_edge(site_list *list, uint32_t caller, uint32_t callee) {
    uint32_t *index = tl_map_at(list->study->arena, &list->edge_indices, tl_pair(caller, callee));
    if (index && *index == TL_NONE &&
        TL_PUSH(list->study->arena, &list->edges, (call_edge){.callee = callee}))
        *index = (uint32_t)list->edges.count - 1;
    return index ? *index : TL_NONE;
}

static call_site *find_site(site_list *list, const tl_frame *caller, uint32_t callee) {
    call_site site = {.edge = find_edge(list, caller->function, callee),
                      .is_approximate = caller->approximate};
    uint64_t key = tl_pair(site.edge, site.is_approximate ? 0 : caller->line);
    uint32_t *index = site.edge == TL_NONE ? NULL : tl_map_at(list->study->arena, &list->site_indices, key);
    if (index && *index == TL_NONE && TL_PUSH(list->study->arena, &list->sites, site))
        *index = (uint32_t)list->sites.count - 1;
    return index && *index != TL_NONE ? &list->sites.items[*index] : NULL;
}

static bool add_sites(site_list *list, const tl_observation *seen) {
    const tl_measurements *measurements = list->study->measurements;
    const tl_profile *merged = measurements->merged;
    tl_stack stack = tl_profile_stack(merged, seen->stack);
    for (uint32_t level = 1; level < stack.depth; level++) {
        const tl_frame *caller = &merged->frames.items[stack.frames[level]];
        if (!tl_frame_is_own(merged, caller)) continue;
        call_site *site = find_site(list, caller, merged->frames.items[stack.frames[level - 1]].function);
        if (!site) return false;
        site->amounts[tl_side_of(&measurements->design, seen->recording)] += seen->amount;
    }
    return true;
}

static void count_sites(const site_list *list, int side) {
    const tl_study *study = list->study;
    double least =
        study->criteria->min_cost * tl_side_sum(&study->measurements->design, study->whole.amounts, side);
    TL_EACH(const call_site, site, &list->sites) {
        call_edge *edge = &list->edges.items[site->edge];
        edge->is_approximate |= site->is_approximate && site->amounts[side] > least;
        edge->large[side] += !site->is_approximate && site->amounts[side] > least;
        edge->seen[side] += !site->is_approximate && site->amounts[side] > 0;
    }
}

static bool has_extra_site(const call_edge *edge, int side) {
    return !edge->is_approximate && edge->seen[!side] && edge->large[side] > edge->seen[!side];
}

int *tl_compare_call_sites(const tl_study *study) {
    int *signs = TL_NEW(study->arena, int, study->counts[TL_PART_CALL]);
    site_list list = {.study = study};
    if (!signs || !study->measurements->merged) return signs;
    TL_EACH(const tl_observation, seen, &study->measurements->observations) {
        if (!add_sites(&list, seen)) return NULL;
    }
    for (int side = 0; side < TL_SIDES; side++) count_sites(&list, side);
    TL_EACH(const call_edge, edge, &list.edges)
        signs[edge->callee] += has_extra_site(edge, TL_NEW_SIDE) - has_extra_site(edge, TL_BASE);
    return signs;
}
