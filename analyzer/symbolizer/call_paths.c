#include "analyzer/symbolizer/call_paths.h"

#include "analyzer/symbolizer/inline_frames.h"
#include "dotnet/fsharp.h"
#include "dotnet/functions.h"

enum {
    MOST_STEPS = 96,
    MOST_LEVELS = 8,
    LARGEST_INLINEE = 128 // Bytes of IL. The JIT takes larger ones only on request or from a profile.
};

// The callee's row, if it is the user's own. A library's IL is not followed further than its inline trees.
static uint32_t own_callee(const tl_method *caller, const tl_call *call) {
    return caller->symbols->is_own ? call->method : TL_NONE;
}

// A method that may have been on the way.
typedef struct {
    tl_place place;
    tl_place caller; // The step before, at the call of this one.
    size_t previous;
    bool has_returned; // It had a frame of its own, so only a tail call can have led on from it.
} path_step;

typedef struct {
    tl_methods *methods;
    const tl_body *body;
    const tl_callee *callee;
    path_step *steps; // Room for MOST_STEPS.
    size_t count;
    bool is_incomplete;
} path_search;

// The calls that are best so far.
typedef struct {
    tl_call_match match;
    size_t step;
    const tl_call *call;
    bool has_other_steps, has_other_lines;
} path_end;

static bool leads_on(const path_step *step, const tl_call *call) {
    return call->name && (!step->has_returned || call->is_last);
}

static tl_call_span calls_in(tl_methods *methods, const tl_place *place) {
    return tl_calls_within(tl_il_of(methods, place->method), place->range);
}

static uint32_t line_of(const tl_place *place, const tl_call *call) {
    const tl_sequence_point *point = tl_point_at(place->method->points, call->il_offset);
    return point ? point->line : 0;
}

static void offer_end(const path_search *search, path_end *end, size_t step, const tl_call *call,
                      tl_call_match match) {
    const tl_place *place = &search->steps[step].place;
    if (match == TL_MATCH_NONE || match < end->match) return;
    if (match > end->match)
        *end = (path_end){.match = match, .step = step, .call = call};
    else if (place->method != search->steps[end->step].place.method)
        end->has_other_steps = true;
    else
        end->has_other_lines |= line_of(place, call) != line_of(place, end->call);
}

// A method that is only supposed to have been on the way needs better evidence than a common name.
static void look_for_callee(path_search *search, size_t step, path_end *end) {
    bool is_known = !step || search->steps[step].place.node != TL_NONE;
    tl_call_span calls = calls_in(search->methods, &search->steps[step].place);
    TL_EACH(const tl_call, call, &calls) {
        if (!leads_on(&search->steps[step], call)) continue;
        tl_call_match match = tl_match_call(call, search->callee);
        if (match != TL_MATCH_NONE &&
            (is_known || match == TL_MATCH_EXACT || tl_is_collection_module(call->type)))
            offer_end(search, end, step, call, match);
    }
}

static void add_step(path_search *search, path_step step) {
    search->is_incomplete |= search->count == MOST_STEPS;
    if (search->count < MOST_STEPS) search->steps[search->count++] = step;
}

static void add_inlined_children(path_search *search, size_t index) {
    const tl_inlinee *inlinees = search->body->inlinees;
    const tl_place place = search->steps[index].place;
    if (!inlinees || place.node == TL_NONE) return;
    for (uint32_t i = inlinees[place.node].first_child; i; i = inlinees[i].next_sibling) {
        if (!inlinees[i].method || !tl_il_of(search->methods, inlinees[i].method)->calls.count) continue;
        if (search->is_incomplete) return;
        tl_place caller = tl_place_calling(search->methods, search->body, place, i);
        if (caller.range.start >= place.range.start && caller.range.start < place.range.end)
            add_step(search, (path_step){tl_place_of_inlinee(search->body, i), caller, index, false});
    }
}

static bool is_on_the_way(const path_search *search, size_t from, const tl_method *method) {
    for (size_t i = 0; i < search->count; i++) {
        const tl_method *other = search->steps[i].place.method;
        if ((!i || search->steps[i].previous == from || i == from) && other->row == method->row &&
            other->module == method->module)
            return true;
    }
    return false;
}

static bool ends_with_call(const tl_method_il *il) {
    TL_EACH(const tl_call, call, &il->calls) {
        if (call->is_last) return true;
    }
    return false;
}

// Where the capture does not say what was inlined, any small method may have been.
static bool may_be_inlined(const tl_body *body, const tl_method_il *il) {
    return !body->tree && !tl_is_unoptimised(body->code) && il->size <= LARGEST_INLINEE && il->calls.count;
}

static void add_called_methods(path_search *search, size_t index) {
    const path_step step = search->steps[index];
    tl_call_span calls = calls_in(search->methods, &search->steps[index].place);
    TL_EACH(const tl_call, call, &calls) {
        if (own_callee(step.place.method, call) == TL_NONE || !leads_on(&step, call)) continue;
        tl_method *method = tl_method_in_module(search->methods, step.place.method->module, call->method);
        if (!method || is_on_the_way(search, index, method)) continue;
        const tl_method_il *il = tl_il_of(search->methods, method);
        bool inlined = !step.has_returned && may_be_inlined(search->body, il);
        tl_place place = {method, TL_NONE, TL_WHOLE_METHOD, .inlined = inlined};
        if (inlined || ends_with_call(il))
            add_step(search, (path_step){place, tl_place_of_call(step.place, call), index, !inlined});
    }
}

// If just one call leads into code whose IL is not at hand, whatever ran from there on came through it.
static void look_for_only_way_out(path_search *search, path_end *end) {
    const tl_function *callee = &search->callee->function;
    if (search->is_incomplete || callee->file || tl_is_jit_helper(callee->name)) return;
    for (size_t i = 0; i < search->count && !end->has_other_steps; i++) {
        tl_call_span calls = calls_in(search->methods, &search->steps[i].place);
        TL_EACH(const tl_call, call, &calls) {
            if (leads_on(&search->steps[i], call) &&
                (own_callee(search->steps[i].place.method, call) == TL_NONE || call->is_virtual))
                offer_end(search, end, i, call, TL_MATCH_NAME);
        }
    }
    if (end->call && !search->steps[end->step].has_returned && !end->call->is_last) end->call = NULL;
}

static path_end search_levels(path_search *search, int levels) {
    path_end end = {0};
    for (size_t first = 0, next = search->count; first < next; first = next, next = search->count) {
        for (size_t i = first; i < next; i++) look_for_callee(search, i, &end);
        if (end.call || !--levels) return end;
        for (size_t i = first; i < next; i++) {
            add_inlined_children(search, i);
            add_called_methods(search, i);
        }
    }
    if (search->count > 1) look_for_only_way_out(search, &end);
    return end;
}

// A closure gets its line from its name.
static bool name_methods_on(tl_methods *methods, tl_places_at *path) {
    TL_EACH(tl_place, place, path) {
        if (!tl_name_method_in_module(methods, place->method)) return false;
        if (!place->point) place->point = place->method->first_point;
    }
    return true;
}

// Leaves the path empty unless there is exactly one way.
static void find_path(tl_methods *methods, const tl_body *body, tl_place from, const tl_callee *callee,
                      int levels, tl_call_match least, tl_places_at *path) {
    path_step steps[MOST_STEPS];
    steps[0] = (path_step){.place = from};
    path_search search = {.methods = methods, .body = body, .callee = callee, .steps = steps, .count = 1};
    path_end end = search_levels(&search, levels);
    if (!end.call || end.has_other_steps || end.match < least) return;
    const path_step *step = &search.steps[end.step];
    tl_place *innermost = &path->items[path->count++];
    *innermost = tl_place_of_call(step->place, end.call);
    innermost->approximate = end.has_other_lines;
    // The JIT inlines no method that asks for a tail call, and one that may have left either way is not
    // marked.
    if (end.step && innermost->node == TL_NONE && end.call->is_last) innermost->inlined = false;
    for (; step != search.steps; step = &search.steps[step->previous])
        path->items[path->count++] = step->caller;
    if (!name_methods_on(methods, path)) path->count = 0;
}

// Any call may lead to any function, by way of inlined methods and tail calls.
static bool may_hide_calls(tl_methods *methods, const tl_place *place) {
    tl_call_span calls = calls_in(methods, place);
    TL_EACH(const tl_call, call, &calls) {
        if (call->name) return true;
    }
    return false;
}

static bool calls_nothing(tl_methods *methods, const tl_place *place) {
    const tl_method_il *il = place->method ? tl_il_of(methods, place->method) : NULL;
    return il && il->size && !il->calls.count;
}

// Whether the place cannot have reached the callee unseen, so that a call which the JIT has moved is the best
// explanation. Library code does not call the user's by name.
static bool may_be_moved_call(tl_methods *methods, const tl_body *body, const tl_place *place,
                              const tl_function *callee) {
    return !tl_is_unoptimised(body->code) && (body->tree || callee->file || !may_hide_calls(methods, place));
}

// The JIT moves a call into the later statement that uses its result. And a call whose argument was inlined
// has no entry in the map, so it seems to be made by that inlined method. So the search widens, and then goes
// outwards.
size_t tl_find_call_path(tl_methods *methods, const tl_body *body, const tl_places_at *places,
                         uint32_t callee, tl_places_at *path) {
    const tl_function function = methods->profile->functions.items[callee];
    const tl_callee named = tl_callee_of(&function);
    int levels = methods->is_raw ? 1 : MOST_LEVELS;
    path->count = 0;
    if (!tl_category_is_managed(function.category)) return 0;
    bool is_helper = tl_is_jit_helper(function.name);
    for (size_t i = 0; i < (is_helper ? 1 : places->count); i++) {
        tl_place place = places->items[i];
        if (!place.method) continue;
        if (i && place.range.end - place.range.start == 1)
            place.range.end = tl_end_of_statement(place.method->points, place.range.start);
        find_path(methods, body, place, &named, levels, TL_MATCH_NAME, path);
        if (!path->count && !is_helper && place.range.start &&
            may_be_moved_call(methods, body, &place, &function)) {
            place.range = (tl_il_range){0, place.range.start};
            find_path(methods, body, place, &named, levels, TL_MATCH_EXACT, path);
        }
        if (path->count) return i + 1;
    }
    size_t idle = 0;
    while (!is_helper && idle + 1 < places->count && calls_nothing(methods, &places->items[idle])) idle++;
    return idle;
}

bool tl_has_call_paths(tl_methods *methods, const tl_body *body, const tl_place *place) {
    if (body->inlinees) return true;
    const tl_method_il *il = tl_il_of(methods, place->method);
    if (il->calls.count && il->calls.items[0].il_offset < place->range.start &&
        !tl_is_unoptimised(body->code))
        return true;
    tl_call_span calls = calls_in(methods, place);
    TL_EACH(const tl_call, call, &calls) {
        if (!call->name) continue;
        if (place->approximate || (place->point && line_of(place, call) != place->point->line)) return true;
        tl_method *method = own_callee(place->method, call) == TL_NONE
                                ? NULL
                                : tl_method_in_module(methods, place->method->module, call->method);
        const tl_method_il *called = method ? tl_il_of(methods, method) : NULL;
        if (called && (may_be_inlined(body, called) || ends_with_call(called))) return true;
    }
    return false;
}
