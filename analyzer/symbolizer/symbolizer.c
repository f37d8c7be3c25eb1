#include "analyzer/symbolizer/symbolizer.h"

#include "analyzer/symbolizer/awaits.h"
#include "analyzer/symbolizer/call_paths.h"
#include "analyzer/symbolizer/code_index.h"
#include "analyzer/symbolizer/inline_frames.h"

// An address whose frames depend on what it called.
struct tl_call_site {
    const tl_body *body;
    uint32_t native_offset;
};

bool tl_symbolizer_begin(tl_arena *scratch, const tl_trace *trace, tl_profile *profile,
                         tl_symbol_finder finder, tl_symbolizer *symbolizer) {
    const tl_code_index *index = trace->code_index ? trace->code_index : tl_index_code(scratch, trace);
    if (!index) return false;
    *symbolizer = (tl_symbolizer){.scratch = scratch, .code = index->code};
    symbolizer->code.diag = scratch->diag;
    symbolizer->bodies = (tl_bodies){.methods = {.scratch = scratch,
                                                 .profile = profile,
                                                 .trace = trace,
                                                 .code = &symbolizer->code,
                                                 .index = index->methods,
                                                 .finder = finder},
                                     .maps = &index->maps,
                                     .by_code = TL_NEW(scratch, tl_body *, trace->code.count)};
    return symbolizer->bodies.by_code != NULL;
}

static bool calls_on_other_lines(tl_methods *methods, const tl_place *place) {
    tl_method_points points = place->method->points;
    if (tl_point_at(points, place->range.end - 1) == place->point) return false;
    TL_EACH(const tl_call, call, &tl_il_of(methods, place->method)->calls) {
        if (tl_range_holds(place->range, call) &&
            tl_point_at(points, call->il_offset)->line != place->point->line)
            return true;
    }
    return false;
}

// The JIT marks a statement only if no value is pending when it begins, and compilers do leave a variable
// pending across statements. Such statements share one entry of the map. Optimised code also lacks entries
// for statements that simply left no code, which is no reason for doubt.
static tl_place place_in_body(tl_methods *methods, const tl_body *body, uint32_t native_offset) {
    tl_place place = {body->method, 0, TL_WHOLE_METHOD, body->method->first_point, .approximate = true};
    uint32_t il_offset = tl_il_offset_at(&body->map, native_offset);
    if (il_offset == TL_NONE) return place;
    il_offset = tl_go_back_to_await(methods, body, il_offset);
    place.range = (tl_il_range){il_offset, tl_next_il_offset(&body->map, il_offset)};
    place.point = tl_point_at(body->method->points, il_offset);
    place.approximate = tl_is_unoptimised(body->code) && calls_on_other_lines(methods, &place);
    return place;
}

static void find_places(tl_methods *methods, tl_call_site site, tl_places_at *places) {
    tl_find_inlined_places(methods, site.body, site.native_offset,
                           place_in_body(methods, site.body, site.native_offset), places);
}

static bool add_frames(tl_symbolizer *symbolizer, const tl_place *places, size_t count,
                       tl_u32_array *frames) {
    for (size_t i = 0; i < count; i++) {
        uint32_t frame = tl_frame_of_place(&symbolizer->bodies.methods, &places[i]);
        if (frame == TL_NONE || !TL_PUSH(symbolizer->scratch, frames, frame)) return false;
    }
    return tl_ok(symbolizer->scratch->diag);
}

bool tl_method_frames(tl_symbolizer *symbolizer, tl_lookup *lookup) {
    tl_methods *methods = &symbolizer->bodies.methods;
    tl_call_site site = {tl_body_of(&symbolizer->bodies, lookup->code),
                         (uint32_t)(lookup->instruction - lookup->code->start)};
    if (!site.body) return false;
    tl_places_at places;
    find_places(methods, site, &places);
    if (lookup->is_return && tl_has_call_paths(methods, site.body, &places.items[0])) {
        lookup->call_site = (uint32_t)symbolizer->call_sites.count;
        if (!TL_PUSH(symbolizer->scratch, &symbolizer->call_sites, site)) return false;
    }
    tl_add_folded_callees(methods, site.body, &places);
    for (size_t i = 0; i < places.count; i++)
        if (places.items[i].method && places.items[i].method->is_fsharp) lookup->traits |= TL_TRAIT_FSHARP;
    return add_frames(symbolizer, places.items, places.count, lookup->frames);
}

uint32_t tl_frame_of_method(tl_symbolizer *symbolizer, const tl_code_range *code) {
    tl_methods *methods = &symbolizer->bodies.methods;
    const tl_body *known = symbolizer->bodies.by_code[code - methods->trace->code.items];
    tl_method *method = known ? known->method : tl_method_of_code(methods, code);
    return method ? tl_frame_of_place(methods, &(tl_place){.method = method, .point = method->first_point})
                  : TL_NONE;
}

bool tl_find_frames_of_call(tl_symbolizer *symbolizer, uint32_t call_site, uint32_t callee,
                            tl_u32_array *frames) {
    tl_methods *methods = &symbolizer->bodies.methods;
    tl_call_site site = symbolizer->call_sites.items[call_site];
    tl_places_at places, path;
    find_places(methods, site, &places);
    size_t replaced = tl_find_call_path(methods, site.body, &places, callee, &path);
    size_t outer = replaced ? places.count - replaced : 0;
    return add_frames(symbolizer, path.items, path.count, frames) &&
           add_frames(symbolizer, places.items + replaced, outer, frames);
}

// Unoptimised code loads an operand before it uses one, so the first instruction of a statement cannot fault.
// An address there is the return address of a throw, or of the helper that stores a reference.
bool tl_may_have_faulted(tl_symbolizer *symbolizer, uint64_t before, int64_t time) {
    tl_methods *methods = &symbolizer->bodies.methods;
    const tl_code_range *code = tl_code_at(&symbolizer->code, before, time, &(tl_validity){0});
    const tl_body *body = code ? symbolizer->bodies.by_code[code - methods->trace->code.items] : NULL;
    if (!body || tl_il_offset_at(&body->map, (uint32_t)(before - code->start)) == TL_NONE) return true;
    if (tl_is_unoptimised(code)) return false;
    tl_places_at places;
    find_places(methods, (tl_call_site){body, (uint32_t)(before - code->start)}, &places);
    TL_EACH(const tl_call, call, &tl_il_of(methods, places.items[0].method)->calls) {
        if (!call->name && tl_range_holds(places.items[0].range, call)) return false;
    }
    return true;
}
