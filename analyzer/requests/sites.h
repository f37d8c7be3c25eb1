// Chooses the one frame that stands for a stack in the account of a request. A site is a frame of the
// profile, or TL_NONE. A failure sticks in the diag.
#pragma once

#include "analyzer/symbolizer/stack_resolver.h"

// The innermost frame of the user's, unless it merely completed a task on which the rest was waiting.
uint32_t tl_own_site(tl_profile *profile, uint32_t stack);
// The same, or else what a request's handler called, if the JIT inlined the handler itself and left no trace.
uint32_t tl_thread_site(tl_profile *profile, uint32_t stack);
// The async method in the stack of an await.
uint32_t tl_awaiting_frame(const tl_profile *profile, uint32_t stack);

typedef struct {
    tl_stack_resolver events;
    uint32_t *by_chain;
} tl_await_sites;

bool tl_await_sites_begin(tl_arena *scratch, const tl_trace *trace, tl_profile *profile,
                          tl_symbol_finder symbols, tl_await_sites *sites);
// The raw stacks of a chain of awaits. TL_NONE is an empty one.
tl_stack tl_await_chain(const tl_trace *trace, uint32_t chain);
// The innermost await of the user's. Failing that, their line that called the code which awaits, or else the
// innermost await of all.
uint32_t tl_site_of_awaits(tl_await_sites *sites, uint32_t chain, int64_t time);
