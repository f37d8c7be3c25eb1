#include "analyzer/symbolizer/bodies.h"

#include "analyzer/symbolizer/inline_frames.h"
#include "dotnet/display_names.h"
#include "model/frame_marks.h"

enum {
    SMALLEST_PAGE = 4096
};

// No event says where an image lies, but any method with an entry in it does. 0 if there is none.
static uint64_t find_image_base(const tl_methods *methods, const tl_module *module) {
    const tl_symbol_finder *finder = &methods->finder;
    TL_EACH(const tl_code_range, code, &methods->trace->code) {
        uint32_t row = tl_token_index(code->token, TL_TOKEN_METHOD);
        if (code->module_id != module->id || tl_is_jitted(code) || row == TL_NONE ||
            tl_module_of(methods->code, code) != module)
            continue;
        uint32_t entry = finder->precompiled_entry(finder->context, module, row);
        uint64_t base = (code->start & ~UINT64_C(1)) - entry;
        // Otherwise the file was compiled from the same IL, but is not the image that ran.
        if (entry != TL_NONE) return base % SMALLEST_PAGE == 0 ? base : 0;
    }
    return 0;
}

static bool read_precompiled_map(tl_bodies *bodies, tl_body *body) {
    const tl_methods *methods = &bodies->methods;
    const tl_module *module = body->method->module;
    uint32_t *image = tl_map_at(methods->scratch, &bodies->image_by_module,
                                (uint64_t)(module - methods->trace->modules.items));
    if (!image) return false;
    if (*image == TL_NONE) {
        if (!TL_PUSH(methods->scratch, &bodies->image_bases, find_image_base(methods, module))) return false;
        *image = (uint32_t)bodies->image_bases.count - 1;
    }
    uint64_t base = bodies->image_bases.items[*image], address = (body->code->start & ~UINT64_C(1)) - base;
    tl_il_map map = {0};
    if (!base || address >= TL_NONE) return tl_ok(methods->scratch->diag);
    return methods->finder.read_precompiled_map(methods->finder.context, methods->scratch, module,
                                                (uint32_t)address, &map) &&
           tl_sort_il_map(methods->scratch, &map, body->code, &body->map);
}

static bool find_map(tl_bodies *bodies, tl_body *body) {
    if (!body->method->first_point) return true;
    return tl_is_jitted(body->code)
               ? tl_native_map_of(bodies->methods.scratch, bodies->maps, body->code, &body->map)
               : read_precompiled_map(bodies, body);
}

static void note_unknown_inlining(const tl_methods *methods, const tl_body *body) {
    if (body->tree || tl_is_unoptimised(body->code) || !tl_is_jitted(body->code) ||
        !methods->profile->parts.count)
        return;
    const tl_function *function = tl_function_of_method(methods, body->method);
    tl_part *part = &TL_LAST(&methods->profile->parts);
    part->hides_inlined_code |= function->file && !function->in_library;
    part->hides_inlined_handlers |= tl_is_compiled_expression(function->name);
}

tl_body *tl_body_of(tl_bodies *bodies, const tl_code_range *code) {
    tl_methods *methods = &bodies->methods;
    tl_body **known = &bodies->by_code[code - methods->trace->code.items];
    tl_body *body = *known ? NULL : TL_NEW(methods->scratch, tl_body, 1);
    if (!body) return *known;
    *body = (tl_body){.code = code,
                      .method = tl_method_of_code(methods, code),
                      .tree = tl_inline_tree_of(bodies->maps, code)};
    bool ok = body->method && find_map(bodies, body) && tl_describe_inlinees(methods, body);
    if (ok) note_unknown_inlining(methods, body);
    return *known = ok ? body : NULL;
}

static uint32_t frame_without_line(tl_profile *profile, tl_method *method, bool inlined) {
    uint32_t *known = &method->lineless_frames_plus_one[inlined];
    if (!*known) *known = tl_profile_add_frame(profile, (tl_frame){method->function, .inlined = inlined}) + 1;
    return *known - 1;
}

uint32_t tl_frame_of_place(tl_methods *methods, const tl_place *place) {
    tl_profile *profile = methods->profile;
    tl_method *method = place->method;
    if (!method) {
        uint32_t missing = tl_profile_add_function(profile, (tl_function){.name = TL_MISSING_FRAME});
        return tl_profile_add_frame(profile, (tl_frame){missing, .inlined = place->inlined});
    }
    if (!place->point) return frame_without_line(profile, method, place->inlined);
    uint32_t document = place->point->document;
    const char *file = method->first_point && document == method->first_point->document
                           ? method->file
                           : method->symbols->documents.items[document].path;
    return tl_profile_add_frame(
        profile, (tl_frame){method->function, place->point->line, file, place->approximate, place->inlined});
}
