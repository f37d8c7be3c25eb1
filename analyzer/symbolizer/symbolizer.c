#include "analyzer/symbolizer/symbolizer.h"

#include "base/text.h"
#include "dotnet/ownership.h"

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

// The IL that one entry of a body's map stands for, where it makes calls on several lines.
struct tl_call_site {
    const tl_body *body;
    uint32_t start, end;
};

bool tl_symbolizer_begin(tl_arena *scratch, const tl_trace *trace, tl_profile *profile,
                         tl_symbol_finder finder, tl_symbolizer *symbolizer) {
    *symbolizer = (tl_symbolizer){.scratch = scratch,
                                  .profile = profile,
                                  .trace = trace,
                                  .finder = finder,
                                  .il_maps = {.arena = scratch, .trace = trace},
                                  .bodies = TL_NEW(scratch, tl_body *, trace->code.count)};
    return symbolizer->bodies &&
           tl_code_map_build(scratch, trace->capture.name, &trace->code, &trace->modules, &symbolizer->code);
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

static tl_category owner_of(const tl_body *body, const tl_code_range *range) {
    if (body->symbols) return body->symbols->owner;
    if (body->module && tl_is_framework_module(body->module)) return TL_CATEGORY_FRAMEWORK;
    return tl_owner_of_type(range->name ? range->name : "", body->module ? body->module->name : "");
}

static tl_body *describe_body(tl_symbolizer *symbolizer, const tl_code_range *range) {
    const tl_module *module = tl_module_of(&symbolizer->code, range);
    tl_body *body = TL_NEW(symbolizer->scratch, tl_body, 1);
    if (!body || !find_lines(symbolizer, module, range, body)) return NULL;
    tl_function function = {.name = range->name,
                            .module = module ? module->name : "",
                            .signature = range->signature,
                            .type_length = range->type_length};
    function.category = owner_of(body, range);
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

// NULL on failure.
static tl_body *body_of(tl_symbolizer *symbolizer, const tl_code_range *range) {
    tl_body **known = &symbolizer->bodies[range - symbolizer->trace->code.items];
    if (!*known) *known = describe_body(symbolizer, range);
    return *known;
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
    if (body->has_calls) return true;
    tl_method_il il = {0};
    body->has_calls = finder->read_il(finder->context, body->module, body->method, &il);
    body->calls = il.calls;
    return body->has_calls;
}

static bool is_in_site(const tl_call_site *site, const tl_call *call) {
    return call->il_offset >= site->start && call->il_offset < site->end;
}

// Sets `number` if the IL from here to the map's next entry makes calls on other lines.
static bool find_call_site(tl_symbolizer *symbolizer, tl_body *body, uint32_t il_offset, uint32_t *number) {
    tl_call_site site = {body, il_offset, tl_next_il_offset(&body->map, il_offset)};
    const tl_sequence_point *point = tl_point_at(body->points, il_offset);
    if (tl_point_at(body->points, site.end - 1) == point) return true;
    if (!list_calls(symbolizer, body)) return false;
    TL_EACH(const tl_call, call, &body->calls) {
        if (!is_in_site(&site, call) || tl_point_at(body->points, call->il_offset)->line == point->line)
            continue;
        *number = (uint32_t)symbolizer->call_sites.count;
        return TL_PUSH(symbolizer->scratch, &symbolizer->call_sites, site);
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

static bool tests_completion(const tl_call *call) {
    return call->name && strcmp(call->name, "get_IsCompleted") == 0;
}

// How many of the calls lie before the offset.
static size_t calls_before(const tl_call_array *calls, uint32_t il_offset) {
    size_t count = 0;
    while (count < calls->count && calls->items[count].il_offset < il_offset) count++;
    return count;
}

// F# puts the code that suspends a task after all that follows the await. So tests for completion and
// suspensions nest like brackets. NULL if the suspension has no test.
static const tl_call *test_of_suspension(const tl_call_array *calls, size_t suspension) {
    uint32_t unmatched = 1;
    for (size_t i = suspension; i-- > 0;) {
        if (suspends_task(&calls->items[i])) unmatched++;
        if (tests_completion(&calls->items[i])) unmatched--;
        if (!unmatched) return &calls->items[i];
    }
    return NULL;
}

// The code that suspends an F# task is hidden, and has no line. Moves an offset in it to the task's await.
static bool go_back_to_await(const tl_symbolizer *symbolizer, tl_body *body, uint32_t *il_offset) {
    if (!body->is_fsharp_task || !is_hidden(body->points, *il_offset)) return true;
    if (!list_calls(symbolizer, body)) return false;
    size_t first = calls_before(&body->calls, *il_offset);
    size_t end = calls_before(&body->calls, tl_next_il_offset(&body->map, *il_offset));
    while (end > first && !suspends_task(&body->calls.items[end - 1])) end--;
    const tl_call *test = end > first ? test_of_suspension(&body->calls, end - 1) : NULL;
    if (test) *il_offset = test->il_offset;
    return true;
}

// Optimised code also lacks entries for statements that simply left no code, which is no reason for doubt.
static bool is_unoptimised(const tl_code_range *range) {
    tl_tier tier = tl_tier_of(range);
    return tier == TL_TIER_MINIMAL || tier == TL_TIER_0 || tier == TL_TIER_0_INSTRUMENTED;
}

static uint32_t frame_in(tl_symbolizer *symbolizer, tl_lookup *lookup) {
    tl_body *body = body_of(symbolizer, lookup->code);
    if (!body) return TL_NONE;
    uint32_t il_offset = tl_il_offset_at(&body->map, (uint32_t)(lookup->instruction - lookup->code->start));
    if (il_offset == TL_NONE)
        return add_frame(symbolizer, body, body->first_point, body->first_point != NULL);
    if (!go_back_to_await(symbolizer, body, &il_offset) ||
        !find_call_site(symbolizer, body, il_offset, &lookup->call_site))
        return TL_NONE;
    return add_frame(symbolizer, body, tl_point_at(body->points, il_offset),
                     lookup->call_site != TL_NONE && is_unoptimised(lookup->code));
}

bool tl_method_frames(tl_symbolizer *symbolizer, tl_lookup *lookup) {
    return tl_add_found_frame(symbolizer->scratch, lookup, frame_in(symbolizer, lookup));
}

uint32_t tl_frame_of_method(tl_symbolizer *symbolizer, const tl_code_range *code) {
    const tl_body *body = body_of(symbolizer, code);
    return body ? add_frame(symbolizer, body, body->first_point, false) : TL_NONE;
}

// Whether the function is a method of this name, in whatever type.
static bool has_method_name(const char *function, const char *method) {
    size_t length = strlen(function), method_length = strlen(method);
    return length > method_length && function[length - method_length - 1] == '.' &&
           tl_ends_with(function, method);
}

// The one line of the site that calls this function; NULL if none does, or several.
static const tl_sequence_point *point_of_call(const tl_call_site *site, const char *callee) {
    const tl_sequence_point *found = NULL;
    TL_EACH(const tl_call, call, &site->body->calls) {
        if (!call->name || !is_in_site(site, call) || !has_method_name(callee, call->name)) continue;
        const tl_sequence_point *point = tl_point_at(site->body->points, call->il_offset);
        if (found && found->line != point->line) return NULL;
        found = point;
    }
    return found;
}

bool tl_frames_of_call(tl_symbolizer *symbolizer, uint32_t call_site, uint32_t callee_frame, tl_stack *span) {
    const uint32_t no_better_line = TL_NONE - 1;
    const tl_profile *profile = symbolizer->profile;
    uint32_t callee = profile->frames.items[callee_frame].function;
    uint32_t *frame = tl_map_at(symbolizer->scratch, &symbolizer->calling_frames, tl_pair(call_site, callee));
    if (!frame) return false;
    if (*frame == TL_NONE) {
        const tl_call_site *site = &symbolizer->call_sites.items[call_site];
        const tl_sequence_point *point = point_of_call(site, profile->functions.items[callee].name);
        *frame = point ? add_frame(symbolizer, site->body, point, false) : no_better_line;
    }
    symbolizer->answer = *frame;
    *span = (tl_stack){&symbolizer->answer, *frame == no_better_line ? 0 : 1};
    return *frame != TL_NONE;
}

// Unoptimised code loads an operand before it uses one, so the first instruction of a statement cannot fault.
// An address there is the return address of a throw, or of the helper that stores a reference.
bool tl_may_have_faulted(tl_symbolizer *symbolizer, uint64_t before, int64_t time) {
    const tl_code_range *range = tl_code_at(&symbolizer->code, before, time, &(tl_validity){0});
    tl_body *body = range ? symbolizer->bodies[range - symbolizer->trace->code.items] : NULL;
    uint32_t start = body ? tl_il_offset_at(&body->map, (uint32_t)(before - range->start)) : TL_NONE;
    if (start == TL_NONE) return true;
    if (is_unoptimised(range) || !list_calls(symbolizer, body)) return false;
    uint32_t end = tl_next_il_offset(&body->map, start);
    TL_EACH(const tl_call, call, &body->calls) {
        if (!call->name && call->il_offset >= start && call->il_offset < end) return false;
    }
    return true;
}
