// One compiled body of a method, and the places in methods that its addresses stand for.
#pragma once

#include "analyzer/symbolizer/il_maps.h"
#include "analyzer/symbolizer/methods.h"

static inline bool tl_range_holds(tl_il_range range, const tl_call *call) {
    return call->il_offset >= range.start && call->il_offset < range.end;
}

// Where an inlined method is called, going by its caller's whole IL.
typedef struct {
    bool is_known;       // It is looked for when first needed.
    bool is_sure;        // No other call could be the one.
    bool is_on_one_line; // The others are on the same line, or are inlined as other nodes.
    tl_call_match match; // The best that any call has. With none, the method is a delegate's.
    const tl_call *call; // NULL when there is none.
} tl_inlined_call;

// A node of a body's inline tree.
typedef struct {
    tl_method *method;                  // NULL when its name is not known.
    uint32_t parent;                    // TL_NONE for node 0, and where the link is lost.
    uint32_t first_child, next_sibling; // In the order of inlining; 0 for none.
    uint32_t call_offset;               // In the parent's IL; TL_NONE when not known.
    bool has_code;                      // Some statement of its own is mapped.
    tl_inlined_call call;
} tl_inlinee;

typedef struct {
    const tl_code_range *code;
    tl_method *method;
    tl_native_map map;
    const tl_inline_tree *tree; // NULL when it is not known what was inlined.
    tl_inlinee *inlinees;       // By node. NULL when nothing is known to be inlined.
} tl_body;

// Where a method is: a frame, and the IL that it may be running.
typedef struct {
    tl_method *method;
    uint32_t node; // TL_NONE if the method is not in the body's inline tree.
    tl_il_range range;
    const tl_sequence_point *point; // NULL when the method has no lines.
    bool approximate, inlined;
} tl_place;

enum {
    TL_MOST_PLACES = 64
};

// Innermost first. Those that do not fit are left out, except the last, which is the compiled method.
typedef struct {
    tl_place items[TL_MOST_PLACES];
    size_t count;
} tl_places_at;

// Set the first three fields, and zero the rest.
typedef struct {
    tl_methods methods;
    const tl_il_map_index *maps;
    tl_body **by_code;
    tl_map image_by_module; // Indices of `image_bases`.
    tl_u64_array image_bases;
} tl_bodies;

// NULL on failure.
tl_body *tl_body_of(tl_bodies *bodies, const tl_code_range *code);

static inline bool tl_is_unoptimised(const tl_code_range *code) {
    tl_tier tier = tl_tier_of(code);
    return tl_is_jitted(code) &&
           (tier == TL_TIER_MINIMAL || tier == TL_TIER_0 || tier == TL_TIER_0_INSTRUMENTED);
}

static inline tl_place tl_place_of_call(tl_place place, const tl_call *call) {
    place.range = (tl_il_range){call->il_offset, call->il_offset + 1};
    place.point = tl_point_at(place.method->points, call->il_offset);
    place.approximate = false;
    return place;
}

// TL_NONE on failure. A place without a method is a caller that the runtime has lost.
uint32_t tl_frame_of_place(tl_methods *methods, const tl_place *place);
