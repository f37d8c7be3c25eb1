#include "analyzer/profile/symbolizer.h"

#include <stdio.h>

// What all the addresses in one compiled body share.
struct tl_body {
    uint32_t function;
    const tl_symbols *symbols;
    const tl_sequence_point *first_point; // NULL when the method has no lines.
    tl_method_points points;
    tl_native_map map;
};

bool tl_symbolizer_begin(tl_arena *scratch, const tl_trace *trace, tl_profile *profile,
                         tl_symbolizer *symbolizer) {
    *symbolizer = (tl_symbolizer){.scratch = scratch,
                                  .profile = profile,
                                  .il_maps = {.arena = scratch, .trace = trace},
                                  .bodies = TL_NEW(scratch, tl_body *, trace->code.count),
                                  .symbols = TL_NEW(scratch, tl_symbol, 2 * trace->stacks.addresses.count)};
    return symbolizer->bodies && symbolizer->symbols && tl_code_map_build(scratch, trace, &symbolizer->code);
}

static bool find_lines(tl_symbolizer *symbolizer, const tl_module *module, const tl_code_range *range,
                       tl_body *body) {
    uint32_t method = tl_token_index(range->token, TL_TOKEN_METHOD);
    if (!module || !symbolizer->finder.find || method == TL_NONE) return true;
    if (!(body->symbols = symbolizer->finder.find(symbolizer->finder.context, module))) return false;
    body->points = tl_points_of(body->symbols, method);
    body->first_point = tl_first_point(body->points);
    return !body->first_point || tl_native_map_of(&symbolizer->il_maps, range, &body->map);
}

static tl_body *describe_body(tl_symbolizer *symbolizer, const tl_code_range *range) {
    const tl_module *module = tl_module_of(&symbolizer->code, range);
    tl_body *body = TL_NEW(symbolizer->scratch, tl_body, 1);
    if (!body || !find_lines(symbolizer, module, range, body)) return NULL;
    tl_function function = {.name = range->name,
                            .module = module ? module->name : "",
                            .signature = range->signature,
                            .type_length = range->type_length};
    if (body->first_point) {
        function.file = body->symbols->documents.items[body->first_point->document].path;
        function.line = body->first_point->line;
        function.in_library = !body->symbols->is_own;
    }
    char by_token[32];
    if (!range->name) { // The runtime was recorded below the verbose level.
        snprintf(by_token, sizeof by_token, "[method 0x%08x]", range->token);
        function.name = by_token;
    }
    body->function = tl_profile_add_function(symbolizer->profile, function);
    return body;
}

static uint32_t frame_in(tl_symbolizer *symbolizer, const tl_code_range *range, uint64_t instruction) {
    tl_body **known = &symbolizer->bodies[range - symbolizer->code.trace->code.items];
    if (!*known && !(*known = describe_body(symbolizer, range))) return TL_NONE;
    const tl_body *body = *known;
    tl_frame frame = {.function = body->function};
    if (body->first_point) {
        uint32_t il_offset = tl_il_offset_at(&body->map, (uint32_t)(instruction - range->start));
        frame.approximate = il_offset == TL_NONE;
        const tl_sequence_point *point =
            frame.approximate ? body->first_point : tl_point_at(body->points, il_offset);
        frame.file = body->symbols->documents.items[point->document].path;
        frame.line = point->line;
    }
    return tl_profile_add_frame(symbolizer->profile, frame);
}

const tl_symbol *tl_look_up_symbol(tl_symbolizer *symbolizer, uint32_t address, bool is_return,
                                   int64_t time) {
    tl_symbol *symbol = &symbolizer->symbols[2 * (size_t)address + is_return];
    // A return address is after the call, possibly on the next line or past the method's end.
    uint64_t instruction = symbolizer->code.trace->stacks.addresses.items[address] - is_return;
    const tl_code_range *range = tl_code_at(&symbolizer->code, instruction, time, &symbol->validity);
    symbol->frame = range ? frame_in(symbolizer, range, instruction)
                          : tl_profile_add_named_frame(symbolizer->profile, TL_UNKNOWN_FRAME);
    return symbol->frame == TL_NONE ? NULL : symbol;
}
