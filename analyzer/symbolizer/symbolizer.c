#include "analyzer/symbolizer/symbolizer.h"

#include "base/text.h"

#include <stdio.h>

// What all the addresses in one compiled body share.
struct tl_body {
    uint32_t function, method;
    const tl_module *module;
    const tl_symbols *symbols;
    const tl_sequence_point *first_point; // NULL when the method has no lines.
    tl_method_points points;
    tl_native_map map;
    bool is_fsharp_task;
    bool has_calls; // They are listed only when needed.
    tl_call_array calls;
};

// The IL that one entry of a body's map stands for.
struct tl_il_range {
    const tl_body *body;
    uint32_t start, end;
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
    body->module = module;
    body->method = tl_token_index(range->token, TL_TOKEN_METHOD);
    if (!module || !symbolizer->finder.find || body->method == TL_NONE) return true;
    if (!(body->symbols = symbolizer->finder.find(symbolizer->finder.context, module))) return false;
    body->points = tl_points_of(body->symbols, body->method);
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
        body->is_fsharp_task =
            range->name && strchr(range->name, '@') && tl_ends_with(range->name, ".MoveNext");
    }
    char by_token[32];
    if (!range->name) { // The runtime was recorded below the verbose level.
        snprintf(by_token, sizeof by_token, "[method 0x%08x]", range->token);
        function.name = by_token;
    }
    body->function = tl_profile_add_function(symbolizer->profile, function);
    return body;
}

static uint32_t add_frame(tl_symbolizer *symbolizer, const tl_body *body, const tl_sequence_point *point,
                          bool approximate) {
    tl_frame frame = {.function = body->function, .approximate = approximate};
    if (point) {
        frame.file = body->symbols->documents.items[point->document].path;
        frame.line = point->line;
    }
    return tl_profile_add_frame(symbolizer->profile, frame);
}

static bool list_calls(const tl_symbolizer *symbolizer, tl_body *body) {
    const tl_symbol_finder *finder = &symbolizer->finder;
    if (!body->has_calls)
        body->has_calls = finder->list_calls(finder->context, body->module, body->method, &body->calls);
    return body->has_calls;
}

// Sets the symbol's IL range if the IL from here to the map's next entry makes calls on other lines.
static bool find_il_range(tl_symbolizer *symbolizer, tl_body *body, uint32_t il_offset, tl_symbol *symbol) {
    tl_il_range il_range = {body, il_offset, tl_next_il_offset(&body->map, il_offset)};
    const tl_sequence_point *point = tl_point_at(body->points, il_offset);
    if (tl_point_at(body->points, il_range.end - 1) == point) return true;
    if (!list_calls(symbolizer, body)) return false;
    TL_EACH(const tl_call, call, &body->calls) {
        if (call->il_offset < il_range.start || call->il_offset >= il_range.end ||
            tl_point_at(body->points, call->il_offset)->line == point->line)
            continue;
        symbol->il_range = (uint32_t)symbolizer->il_ranges.count;
        return TL_PUSH(symbolizer->scratch, &symbolizer->il_ranges, il_range);
    }
    return true;
}

static bool is_hidden(tl_method_points points, uint32_t il_offset) {
    const tl_sequence_point *next = tl_point_at(points, il_offset) + 1;
    return next < points.items + points.count && next->il_offset <= il_offset;
}

static bool suspends_task(const tl_call *call) {
    return call->name &&
           (strcmp(call->name, "AwaitUnsafeOnCompleted") == 0 || strcmp(call->name, "AwaitOnCompleted") == 0);
}

// F# puts the hidden code that suspends a task after all that follows the await. So the tests for completion
// and the suspensions nest like brackets. Moves an offset in a suspension to its test.
static bool go_back_to_await(const tl_symbolizer *symbolizer, tl_body *body, uint32_t *il_offset) {
    if (!body->is_fsharp_task || !is_hidden(body->points, *il_offset)) return true;
    if (!list_calls(symbolizer, body)) return false;
    uint32_t end = tl_next_il_offset(&body->map, *il_offset), open = 0;
    for (size_t i = body->calls.count; i-- > 0;) {
        const tl_call *call = &body->calls.items[i];
        if (call->il_offset >= end) continue;
        if (!open && call->il_offset < *il_offset) break;
        open += suspends_task(call);
        if (!open || !call->name || strcmp(call->name, "get_IsCompleted") != 0 || --open) continue;
        *il_offset = call->il_offset;
        break;
    }
    return true;
}

// Optimised code also lacks entries for statements that simply left no code, which is no reason for doubt.
static bool is_unoptimised(const tl_code_range *range) {
    tl_tier tier = tl_tier_of(range);
    return tier == TL_TIER_MINIMAL || tier == TL_TIER_0 || tier == TL_TIER_0_INSTRUMENTED;
}

static uint32_t frame_in(tl_symbolizer *symbolizer, const tl_code_range *range, uint64_t instruction,
                         tl_symbol *symbol) {
    tl_body **known = &symbolizer->bodies[range - symbolizer->code.trace->code.items];
    if (!*known && !(*known = describe_body(symbolizer, range))) return TL_NONE;
    tl_body *body = *known;
    uint32_t il_offset = tl_il_offset_at(&body->map, (uint32_t)(instruction - range->start));
    if (il_offset == TL_NONE)
        return add_frame(symbolizer, body, body->first_point, body->first_point != NULL);
    if (!go_back_to_await(symbolizer, body, &il_offset) ||
        !find_il_range(symbolizer, body, il_offset, symbol))
        return TL_NONE;
    return add_frame(symbolizer, body, tl_point_at(body->points, il_offset),
                     symbol->il_range != TL_NONE && is_unoptimised(range));
}

// The one line of the IL range that calls a method of this name; NULL if none does, or several.
static const tl_sequence_point *point_of_call(const tl_il_range *il_range, const char *callee) {
    const tl_sequence_point *found = NULL;
    TL_EACH(const tl_call, call, &il_range->body->calls) {
        if (!call->name) continue;
        size_t before = strlen(callee) - strlen(call->name);
        if (call->il_offset < il_range->start || call->il_offset >= il_range->end ||
            !tl_ends_with(callee, call->name) || !before || callee[before - 1] != '.')
            continue;
        const tl_sequence_point *point = tl_point_at(il_range->body->points, call->il_offset);
        if (found && found->line != point->line) return NULL;
        found = point;
    }
    return found;
}

uint32_t tl_frame_of_call(tl_symbolizer *symbolizer, const tl_symbol *caller, uint32_t callee_frame) {
    const tl_profile *profile = symbolizer->profile;
    uint32_t callee = profile->frames.items[callee_frame].function;
    uint32_t *frame =
        tl_map_at(symbolizer->scratch, &symbolizer->calling_frames, tl_pair(caller->il_range, callee));
    if (!frame || *frame != TL_NONE) return frame ? *frame : TL_NONE;
    const tl_il_range *il_range = &symbolizer->il_ranges.items[caller->il_range];
    const tl_sequence_point *point = point_of_call(il_range, profile->functions.items[callee].name);
    return *frame = point ? add_frame(symbolizer, il_range->body, point, false) : caller->frame;
}

const tl_symbol *tl_look_up_symbol(tl_symbolizer *symbolizer, uint32_t address, bool is_return,
                                   int64_t time) {
    tl_symbol *symbol = &symbolizer->symbols[2 * (size_t)address + is_return];
    // A return address is after the call, possibly on the next line or past the method's end.
    uint64_t instruction = symbolizer->code.trace->stacks.addresses.items[address] - is_return;
    const tl_code_range *range = tl_code_at(&symbolizer->code, instruction, time, &symbol->validity);
    symbol->il_range = TL_NONE;
    symbol->frame = range ? frame_in(symbolizer, range, instruction, symbol)
                          : tl_profile_add_named_frame(symbolizer->profile, TL_UNKNOWN_FRAME);
    return symbol->frame == TL_NONE ? NULL : symbol;
}

// Unoptimised code loads an operand before it uses one, so the first instruction of a statement cannot fault.
// An address there is the return address of a throw, or of the helper that stores a reference.
bool tl_may_have_faulted(tl_symbolizer *symbolizer, uint32_t address, int64_t time) {
    uint64_t before = symbolizer->code.trace->stacks.addresses.items[address] - 1;
    const tl_code_range *range = tl_code_at(&symbolizer->code, before, time, &(tl_validity){0});
    tl_body *body = range ? symbolizer->bodies[range - symbolizer->code.trace->code.items] : NULL;
    uint32_t start = body ? tl_il_offset_at(&body->map, (uint32_t)(before - range->start)) : TL_NONE;
    if (start == TL_NONE) return true;
    if (is_unoptimised(range) || !list_calls(symbolizer, body)) return false;
    uint32_t end = tl_next_il_offset(&body->map, start);
    TL_EACH(const tl_call, call, &body->calls) {
        if (!call->name && call->il_offset >= start && call->il_offset < end) return false;
    }
    return true;
}
