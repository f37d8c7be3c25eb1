#include "analyzer/requests/sites.h"

#include "base/text.h"
#include "dotnet/display_names.h"
#include "dotnet/tasks.h"

#define ASYNC_BUILDERS "System.Runtime.CompilerServices.Async"

static const uint32_t NO_SITE = TL_NONE - 1;

// One line is one site, whether it was inlined or not.
static uint32_t site_of(tl_profile *profile, uint32_t frame) {
    if (frame == TL_NONE) return TL_NONE;
    tl_frame place = profile->frames.items[frame];
    return tl_profile_add_frame(profile, (tl_frame){place.function, place.line, .file = place.file});
}

uint32_t tl_own_site(tl_profile *profile, uint32_t stack) {
    tl_stack frames = tl_profile_stack(profile, stack);
    for (uint32_t i = 0; i < frames.depth; i++) {
        const tl_function *function = tl_function_of(profile, frames.frames[i]);
        if (function->category == TL_CATEGORY_OWN) return site_of(profile, frames.frames[i]);
        if (tl_resumes_method(function->name)) break;
    }
    return TL_NONE;
}

// The builder that starts an async method says nothing, so that method stands for it.
static uint32_t callee_of(const tl_profile *profile, tl_stack frames, uint32_t caller) {
    uint32_t callee = caller ? caller - 1 : 0;
    while (callee && tl_starts_with(tl_function_of(profile, frames.frames[callee])->name, ASYNC_BUILDERS))
        callee--;
    return frames.frames[callee];
}

uint32_t tl_thread_site(tl_profile *profile, uint32_t stack) {
    uint32_t site = tl_own_site(profile, stack);
    tl_stack frames = tl_profile_stack(profile, stack);
    // The handler's is the outermost generated method.
    for (uint32_t i = frames.depth; site == TL_NONE && i-- > 0;)
        if (tl_is_compiled_expression(tl_function_of(profile, frames.frames[i])->name))
            site = site_of(profile, callee_of(profile, frames, i));
    return site;
}

uint32_t tl_awaiting_frame(const tl_profile *profile, uint32_t stack) {
    tl_stack frames = tl_profile_stack(profile, stack);
    for (uint32_t i = 0; i < frames.depth; i++) {
        const tl_function *function = tl_function_of(profile, frames.frames[i]);
        if (function->category == TL_CATEGORY_OWN || !tl_is_task_machinery(function->name))
            return frames.frames[i];
        if (tl_resumes_method(function->name)) break;
    }
    return TL_NONE;
}

bool tl_await_sites_begin(tl_arena *scratch, const tl_trace *trace, tl_profile *profile,
                          tl_symbol_finder symbols, tl_await_sites *sites) {
    tl_resolver_options options = {.origin = TL_STACKS_OF_EVENTS, .symbols = symbols};
    sites->by_chain = tl_new_indices(scratch, trace->requests.await_chains.entries.count);
    return sites->by_chain && tl_stack_resolver_begin(scratch, trace, profile, options, &sites->events);
}

tl_stack tl_await_chain(const tl_trace *trace, uint32_t chain) {
    if (chain == TL_NONE) return (tl_stack){0};
    const tl_interned *entry = &trace->requests.await_chains.entries.items[chain];
    return (tl_stack){(const uint32_t *)(const void *)entry->bytes, entry->size / (uint32_t)sizeof(uint32_t)};
}

static uint32_t choose_site(tl_await_sites *sites, tl_stack chain, int64_t time) {
    tl_profile *profile = sites->events.profile;
    uint32_t caller = TL_NONE, innermost = TL_NONE;
    for (uint32_t i = 0; i < chain.depth; i++) {
        const tl_resolved_stack *resolved = tl_resolve_stack(&sites->events, chain.frames[i], time);
        if (!resolved) return TL_NONE;
        uint32_t frame = tl_awaiting_frame(profile, resolved->stack);
        if (frame != TL_NONE && tl_function_of(profile, frame)->category == TL_CATEGORY_OWN)
            return site_of(profile, frame);
        if (caller == TL_NONE) caller = tl_own_site(profile, resolved->stack);
        if (innermost == TL_NONE) innermost = site_of(profile, frame);
    }
    if (caller != TL_NONE) return caller;
    if (innermost == TL_NONE) return TL_NONE;
    const char *name = tl_function_of(profile, innermost)->name;
    return tl_awaits_handler(name) || tl_is_compiled_expression(name) ? TL_NONE : innermost;
}

uint32_t tl_site_of_awaits(tl_await_sites *sites, uint32_t chain, int64_t time) {
    if (chain == TL_NONE) return TL_NONE;
    uint32_t *site = &sites->by_chain[chain];
    if (*site == TL_NONE) *site = choose_site(sites, tl_await_chain(sites->events.trace, chain), time);
    if (*site == TL_NONE) *site = NO_SITE;
    return *site == NO_SITE ? TL_NONE : *site;
}
