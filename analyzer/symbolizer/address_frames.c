#include "analyzer/symbolizer/address_frames.h"

#include "dotnet/functions.h"
#include "dotnet/versions.h"

static bool from_method_events(tl_address_frames *addresses, tl_lookup *lookup) {
    if (!lookup->code) return true;
    lookup->traits = TL_TRAIT_MANAGED;
    if (tl_tier_of(lookup->code) == TL_TIER_OSR) lookup->traits |= TL_TRAIT_OSR;
    if (lookup->code->returns_task) lookup->traits |= TL_TRAIT_RETURNS_TASK;
    if (lookup->code->is_async_variant) lookup->traits |= TL_TRAIT_ASYNC_VARIANT;
    if (addresses->native && lookup->is_return &&
        tl_map_get(addresses->throw_sites, lookup->instruction + 1) != TL_NONE)
        lookup->traits |= TL_TRAIT_THROW_SITE;
    return tl_method_frames(&addresses->methods, lookup);
}

static bool from_native_symbols(tl_address_frames *addresses, tl_lookup *lookup) {
    return !addresses->native || tl_native_frames(addresses->native, lookup);
}

static bool as_unknown(tl_address_frames *addresses, tl_lookup *lookup) {
    lookup->traits = TL_TRAIT_MANAGED;
    return tl_add_found_frame(addresses->scratch, lookup,
                              tl_profile_add_named_frame(addresses->profile, TL_UNKNOWN_FRAME));
}

// The first that adds a frame has the last word. A source returns false only on failure.
static bool (*const sources[])(tl_address_frames *, tl_lookup *) = {
    from_method_events,
    from_native_symbols,
    as_unknown,
};

bool tl_address_frames_begin(tl_arena *scratch, const tl_trace *trace, const tl_kernel_samples *kernel,
                             tl_profile *profile, tl_symbol_finder finder, tl_address_frames *addresses) {
    const tl_raw_stacks *stacks = kernel ? &kernel->stacks : &trace->stacks;
    *addresses = (tl_address_frames){.scratch = scratch,
                                     .profile = profile,
                                     .stacks = stacks,
                                     .throw_sites = &trace->throw_sites,
                                     .tag_bits = tl_address_tag_bits(trace->architecture),
                                     .span_of = TL_NEW(scratch, uint32_t, 2 * stacks->addresses.count)};
    if (kernel && !(addresses->native = tl_native_namer_new(scratch, trace, profile))) return false;
    return addresses->span_of && TL_PUSH(scratch, &addresses->spans, (tl_frame_span){0}) &&
           TL_PUSH(scratch, &addresses->lists, (tl_stack_frame){0}) &&
           tl_symbolizer_begin(scratch, trace, profile, finder, &addresses->methods);
}

// A return address is after the call, possibly on the next line or past the method's end.
uint64_t tl_instruction_at(const tl_address_frames *addresses, uint32_t address, bool is_return) {
    return (addresses->stacks->addresses.items[address] & ~addresses->tag_bits) - is_return;
}

static tl_stack_frame judge_function(const tl_function *function) {
    tl_activity activity = tl_activity_of(function->name);
    tl_stack_frame judged = {.activity = (uint8_t)activity};
    if (activity == TL_ACTIVITY_UNKNOWN) judged.traits |= TL_TRAIT_UNKNOWN;
    if (activity == TL_ACTIVITY_SUSPENDING) judged.traits |= TL_TRAIT_SUSPENSION;
    if (function->category == TL_CATEGORY_RUNTIME) judged.traits |= TL_TRAIT_RUNTIME;
    if (tl_dispatches_exceptions(function->name)) judged.traits |= TL_TRAIT_DISPATCHER;
    if (tl_serves_tracing(function->name)) judged.traits |= TL_TRAIT_TRACING;
    if (tl_serves_listener(function->name)) judged.traits |= TL_TRAIT_LISTENER;
    return judged;
}

static bool judge_new_functions(tl_address_frames *addresses) {
    const tl_profile *profile = addresses->profile;
    for (size_t i = addresses->by_function.count; i < profile->functions.count; i++)
        if (!TL_PUSH(addresses->scratch, &addresses->by_function,
                     judge_function(&profile->functions.items[i])))
            return false;
    return true;
}

bool tl_push_stack_frame(tl_address_frames *addresses, tl_stack_frames *to, uint32_t frame, unsigned traits) {
    if (frame == TL_NONE || !judge_new_functions(addresses)) return false;
    const tl_frame *described = &addresses->profile->frames.items[frame];
    tl_stack_frame pushed = addresses->by_function.items[described->function];
    pushed.frame = frame;
    pushed.call_site = TL_NONE;
    pushed.traits |= (traits | (described->inlined ? TL_TRAIT_INLINED : 0)) & TL_ALL_TRAITS;
    return TL_PUSH(addresses->scratch, to, pushed);
}

// TL_NONE on failure.
static uint32_t add_list(tl_address_frames *addresses, const uint32_t *frames, size_t count,
                         unsigned traits) {
    uint32_t list = (uint32_t)addresses->lists.count;
    if (!count) return 0;
    if (!TL_PUSH(addresses->scratch, &addresses->lists, (tl_stack_frame){.frame = (uint32_t)count}))
        return TL_NONE;
    for (size_t i = 0; i < count; i++)
        if (!tl_push_stack_frame(addresses, &addresses->lists, frames[i], traits)) return TL_NONE;
    return list;
}

static bool keep_span(tl_address_frames *addresses, const tl_lookup *lookup, tl_frame_span *span) {
    const tl_u32_array *frames = lookup->frames;
    tl_stack_frames innermost = {&span->innermost, 0, 1};
    uint32_t outer = add_list(addresses, frames->items + 1, frames->count - 1, lookup->traits);
    if (outer == TL_NONE || !tl_push_stack_frame(addresses, &innermost, frames->items[0], lookup->traits))
        return false;
    span->validity = lookup->validity;
    span->innermost.outer = outer;
    if (lookup->call_site == TL_NONE) return true;
    span->innermost.call_site = lookup->call_site;
    span->innermost.traits |= TL_TRAIT_CALL_SITE;
    if (!addresses->recent_answers &&
        !(addresses->recent_answers =
              TL_NEW(addresses->scratch, tl_recent_answer, 1U << TL_RECENT_ANSWER_BITS)))
        return false;
    while (addresses->first_answers.count <= lookup->call_site)
        if (!TL_PUSH(addresses->scratch, &addresses->first_answers, (tl_call_answer){TL_NONE, 0}))
            return false;
    return true;
}

// Not valid until it has been filled. NULL when there is no memory.
static tl_frame_span *place_for_span(tl_address_frames *addresses, uint32_t address, bool is_return) {
    uint32_t *index = &addresses->span_of[2 * (size_t)address + is_return];
    if (!*index && TL_PUSH(addresses->scratch, &addresses->spans, (tl_frame_span){0}))
        *index = (uint32_t)addresses->spans.count - 1;
    addresses->spans.items[*index].validity = (tl_validity){0};
    return *index ? &addresses->spans.items[*index] : NULL;
}

const tl_frame_span *tl_look_up_address(tl_address_frames *addresses, uint32_t address, bool is_return,
                                        int64_t time) {
    tl_lookup lookup = {.instruction = tl_instruction_at(addresses, address, is_return),
                        .time = time,
                        .is_return = is_return,
                        .frames = &addresses->found,
                        .call_site = TL_NONE};
    lookup.code = tl_code_at(&addresses->methods.code, lookup.instruction, time, &lookup.validity);
    addresses->found.count = 0;
    for (size_t i = 0; i < TL_COUNT_OF(sources) && !addresses->found.count; i++)
        if (!sources[i](addresses, &lookup)) return NULL;
    tl_frame_span *span = place_for_span(addresses, address, is_return);
    return span && tl_ok(addresses->scratch->diag) && keep_span(addresses, &lookup, span) ? span : NULL;
}

static uint32_t find_call_frames(tl_address_frames *addresses, const tl_stack_frame *caller,
                                 uint32_t callee) {
    addresses->found.count = 0;
    if (!tl_find_frames_of_call(&addresses->methods, caller->call_site, callee, &addresses->found))
        return TL_NONE;
    return add_list(addresses, addresses->found.items, addresses->found.count,
                    caller->traits & ~(unsigned)(TL_TRAIT_INLINED | TL_TRAIT_CALL_SITE));
}

uint32_t tl_answer_call(tl_address_frames *addresses, const tl_stack_frame *caller, uint32_t callee_frame) {
    tl_call_answer *first = &addresses->first_answers.items[caller->call_site];
    uint32_t callee = addresses->profile->frames.items[callee_frame].function;
    if (first->callee == TL_NONE)
        *first = (tl_call_answer){callee, find_call_frames(addresses, caller, callee)};
    if (first->callee == callee) return first->list;
    uint32_t *list =
        tl_map_at(addresses->scratch, &addresses->other_answers, tl_pair(caller->call_site, callee));
    if (list && *list == TL_NONE) *list = find_call_frames(addresses, caller, callee);
    return list ? *list : TL_NONE;
}
