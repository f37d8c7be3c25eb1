#include "analyzer/symbolizer/inline_frames.h"

#include "dotnet/versions.h"

static tl_method *method_of(tl_methods *methods, const tl_body *body, uint32_t node) {
    uint32_t described =
        tl_runtime_method_at(&methods->trace->inlining, body->tree->nodes[node].method_id, body->tree->time);
    tl_method *method = node ? tl_method_of_inlinee(methods, described) : body->method;
    if (method) method->is_in_tree = true;
    return method;
}

static tl_call_span calls_at(tl_methods *methods, tl_method *caller, uint32_t il_offset) {
    return tl_calls_within(tl_il_of(methods, caller), (tl_il_range){il_offset, il_offset + 1});
}

static bool is_called_by(tl_methods *methods, const tl_inlinee *inlinee, tl_method *caller) {
    if (!caller || !inlinee->method) return false;
    tl_call_span calls = calls_at(methods, caller, inlinee->call_offset);
    return calls.count && tl_match_call(calls.items, &inlinee->method->as_callee) != TL_MATCH_NONE;
}

// .NET 8 loses the links to many nodes. The JIT inlines depth first, so the parent is the node before or one
// of its ancestors, and its IL has the call.
static uint32_t find_lost_parent(tl_methods *methods, const tl_inlinee *inlinees, uint32_t node) {
    uint32_t candidate = node - 1;
    for (int tries = 0; candidate != TL_NONE && tries < TL_MOST_PLACES; tries++) {
        if (is_called_by(methods, &inlinees[node], inlinees[candidate].method)) return candidate;
        candidate =
            candidate && inlinees[candidate].parent == TL_NONE ? candidate - 1 : inlinees[candidate].parent;
    }
    return TL_NONE;
}

bool tl_describe_inlinees(tl_methods *methods, tl_body *body) {
    const tl_inline_tree *tree = body->tree;
    if (!tree || !tree->node_count) return true;
    tl_inlinee *inlinees = body->inlinees = TL_NEW(methods->scratch, tl_inlinee, tree->node_count);
    if (!inlinees) return false;
    bool has_offsets = tl_reports_inline_offsets(methods->trace->runtime_major);
    for (uint32_t i = 0; i < tree->node_count; i++) {
        inlinees[i] = (tl_inlinee){.method = method_of(methods, body, i),
                                   .parent = tree->nodes[i].parent,
                                   .call_offset = has_offsets ? tree->nodes[i].call_offset : TL_NONE};
        if (i && inlinees[i].parent == TL_NONE) inlinees[i].parent = find_lost_parent(methods, inlinees, i);
    }
    for (uint32_t i = tree->node_count; i-- > 1;) {
        if (inlinees[i].parent == TL_NONE) continue;
        inlinees[i].next_sibling = inlinees[inlinees[i].parent].first_child;
        inlinees[inlinees[i].parent].first_child = i;
    }
    for (uint32_t i = 0; i < tree->mapping_count; i++) inlinees[tree->mappings[i].node].has_code = true;
    return tl_ok(methods->scratch->diag);
}

static bool is_candidate(const tl_inlinee *inlinee, const tl_call *call) {
    if (inlinee->call.match != TL_MATCH_NONE)
        return tl_match_call(call, &inlinee->method->as_callee) == inlinee->call.match;
    return call->is_virtual && strcmp(call->name, "Invoke") == 0;
}

typedef struct {
    const tl_call *first, *wanted;
    size_t count;
    bool is_on_one_line;
} call_candidates;

// `wanted` is the one at that position.
static call_candidates find_candidates(const tl_inlinee *inlinee, const tl_method *caller, tl_call_span calls,
                                       size_t position) {
    call_candidates found = {.is_on_one_line = true};
    TL_EACH(const tl_call, call, &calls) {
        if (!is_candidate(inlinee, call)) continue;
        if (!found.first) found.first = call;
        if (found.count++ == position) found.wanted = call;
        if (caller->first_point)
            found.is_on_one_line &= tl_point_at(caller->points, call->il_offset)->line ==
                                    tl_point_at(caller->points, found.first->il_offset)->line;
    }
    return found;
}

// How many nodes of the same method its parent has, and how many of them come before it.
static size_t count_twins(const tl_inlinee *inlinees, uint32_t node, size_t *before) {
    size_t twins = *before = 0;
    for (uint32_t i = inlinees[inlinees[node].parent].first_child; i; i = inlinees[i].next_sibling) {
        if (inlinees[i].method != inlinees[node].method) continue;
        twins++;
        *before += i < node;
    }
    return twins;
}

// If every candidate was inlined, they were inlined in their order.
static void locate_call(tl_methods *methods, tl_inlinee *inlinees, uint32_t node, tl_method *caller) {
    tl_inlinee *inlinee = &inlinees[node];
    tl_call_span all = tl_calls_within(tl_il_of(methods, caller), TL_WHOLE_METHOD);
    TL_EACH(const tl_call, call, &all) {
        tl_call_match match = tl_match_call(call, &inlinee->method->as_callee);
        inlinee->call.match = TL_MAX(inlinee->call.match, match);
    }
    call_candidates found =
        find_candidates(inlinee, caller, calls_at(methods, caller, inlinee->call_offset), 0);
    size_t before = 0, twins = found.count ? 1 : count_twins(inlinees, node, &before);
    if (!found.count) found = find_candidates(inlinee, caller, all, before);
    bool is_in_order = found.count == twins;
    inlinee->call = (tl_inlined_call){.is_known = true,
                                      .is_sure = found.count <= 1,
                                      .is_on_one_line = is_in_order || found.is_on_one_line,
                                      .match = inlinee->call.match,
                                      .call = is_in_order ? found.wanted : found.first};
}

tl_place tl_place_calling(tl_methods *methods, const tl_body *body, tl_place caller, uint32_t node) {
    const tl_inlinee *inlinee = &body->inlinees[node];
    if (!caller.method || !inlinee->method) return caller;
    if (!inlinee->call.is_known) locate_call(methods, body->inlinees, node, caller.method);
    if (!inlinee->call.call) return caller;
    // The IL that is running decides among several calls.
    call_candidates near = {0};
    if (!inlinee->call.is_sure &&
        !(inlinee->call.is_on_one_line && tl_range_holds(caller.range, inlinee->call.call)) &&
        (caller.range.start || caller.range.end != TL_NONE))
        near = find_candidates(inlinee, caller.method,
                               tl_calls_within(tl_il_of(methods, caller.method), caller.range), 0);
    caller = tl_place_of_call(caller, near.count ? near.first : inlinee->call.call);
    caller.approximate = !(near.count ? near.is_on_one_line : inlinee->call.is_on_one_line);
    return caller;
}

static bool has_several_lines(const tl_method *method) {
    TL_EACH(const tl_sequence_point, point, &method->points) {
        if (point->line && point->line != method->first_point->line) return true;
    }
    return false;
}

tl_place tl_place_of_inlinee(const tl_body *body, uint32_t node) {
    tl_method *method = body->inlinees[node].method;
    return (tl_place){method,
                      node,
                      TL_WHOLE_METHOD,
                      method ? method->first_point : NULL,
                      .approximate = method && has_several_lines(method),
                      .inlined = true};
}

// NULL in the prolog.
static const tl_inline_mapping *mapping_at(const tl_inline_tree *tree, uint32_t native_offset) {
    size_t low = 0;
    for (size_t high = tree->mapping_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (tree->mappings[middle].native_offset <= native_offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &tree->mappings[low - 1] : NULL;
}

// A statement lasts up to the next one of its method that is mapped.
static tl_place place_of_statement(const tl_body *body, const tl_inline_mapping *mapping) {
    tl_place place = tl_place_of_inlinee(body, mapping->node);
    if (!place.method || mapping->il_offset > INT32_MAX) return place;
    place.range.start = mapping->il_offset;
    for (uint32_t i = 0; i < body->tree->mapping_count; i++) {
        const tl_inline_mapping *other = &body->tree->mappings[i];
        if (other->node == mapping->node && other->il_offset > mapping->il_offset)
            place.range.end = TL_MIN(place.range.end, other->il_offset);
    }
    place.point = tl_point_at(place.method->points, mapping->il_offset);
    place.approximate = false;
    return place;
}

// The JIT leaves an inlined method's first statement unmapped when that allocates an array, and its code then
// seems to be the caller's. A generated caller has no lines to take that time, so it goes to the method of
// the user's that begins right after it.
static bool precedes_unmapped_start(const tl_body *body, const tl_inline_mapping *mapping) {
    const tl_inline_tree *tree = body->tree;
    const tl_inline_mapping *next = mapping + 1;
    if (mapping->node || body->method->row != TL_NONE || next == tree->mappings + tree->mapping_count)
        return false;
    const tl_method *method = body->inlinees[next->node].method;
    if (!method || !method->first_point || !next->il_offset) return false;
    for (uint32_t i = 0; i < tree->mapping_count; i++)
        if (tree->mappings[i].node == next->node && tree->mappings[i].il_offset < next->il_offset)
            return false;
    return true;
}

void tl_find_inlined_places(tl_methods *methods, const tl_body *body, uint32_t native_offset,
                            tl_place outermost, tl_places_at *places) {
    const tl_inline_mapping *mapping = body->inlinees ? mapping_at(body->tree, native_offset) : NULL;
    bool is_start = mapping && precedes_unmapped_start(body, mapping);
    uint32_t node = mapping ? mapping[is_start].node : 0;
    tl_place place =
        node ? place_of_statement(body, is_start ? &(tl_inline_mapping){.node = node} : mapping) : outermost;
    place.approximate |= is_start;
    places->count = 0;
    while (node && places->count + 2 < TL_MOST_PLACES) {
        if (place.method) places->items[places->count++] = place;
        uint32_t parent = body->inlinees[node].parent;
        if (parent == TL_NONE) break;
        place = tl_place_calling(methods, body, parent ? tl_place_of_inlinee(body, parent) : outermost, node);
        node = parent;
    }
    if (node && places->count) places->items[places->count++] = (tl_place){.node = TL_NONE, .inlined = true};
    places->items[places->count++] = node ? outermost : place;
}

// The IL of the statement that the place begins with. It is empty if the place is in hidden code.
static tl_il_range statement_of(const tl_place *place, const tl_method_il *il) {
    if (place->range.end == TL_NONE) return (tl_il_range){place->range.start, il->size};
    const tl_method_points *points = &place->method->points;
    uint32_t end = place->point + 1 < points->items + points->count ? place->point[1].il_offset : il->size;
    return (tl_il_range){place->range.start, TL_MAX(end, place->range.start)};
}

static const tl_call *only_work_of(tl_methods *methods, const tl_place *place) {
    const tl_method_il *il = tl_il_of(methods, place->method);
    tl_il_range statement = statement_of(place, il);
    tl_call_span calls = tl_calls_within(il, statement);
    TL_EACH(const tl_call, call, &calls) {
        if (call->name && call->idle_from <= statement.start && call->idle_until >= statement.end)
            return call;
    }
    return NULL;
}

// 0 if there is none.
static uint32_t folded_callee_of(tl_methods *methods, const tl_body *body, const tl_place *place) {
    const tl_call *call = place->point ? only_work_of(methods, place) : NULL;
    for (uint32_t i = call ? body->inlinees[place->node].first_child : 0; i;
         i = body->inlinees[i].next_sibling) {
        const tl_inlinee *child = &body->inlinees[i];
        // A constructor's statement also allocates the object.
        if (child->has_code || !child->method || strcmp(call->name, ".ctor") == 0 ||
            tl_match_call(call, &child->method->as_callee) != TL_MATCH_EXACT)
            continue;
        return i;
    }
    return 0;
}

void tl_add_folded_callees(tl_methods *methods, const tl_body *body, tl_places_at *places) {
    while (body->inlinees && places->count < TL_MOST_PLACES) {
        uint32_t node = folded_callee_of(methods, body, &places->items[0]);
        if (!node) return;
        memmove(places->items + 1, places->items, places->count++ * sizeof *places->items);
        places->items[0] = tl_place_of_inlinee(body, node);
    }
}
