// Whether a call in IL is a call of some function, going by their names.
#pragma once

#include "model/profile.h"
#include "model/symbols.h"

typedef enum {
    TL_MATCH_NONE,
    TL_MATCH_NAME, // The function may override or implement what is called, or do its work.
    TL_MATCH_EXACT,
} tl_call_match;

// A function's name, taken apart once: it is compared with thousands of calls.
typedef struct {
    tl_function function;
    const char *method;
    const char *member; // The same, without the interface's name that an explicit implementation has.
    bool helps_collections;
} tl_callee;

tl_callee tl_callee_of(const tl_function *function);
tl_call_match tl_match_call(const tl_call *call, const tl_callee *callee);

typedef struct {
    uint32_t start, end;
} tl_il_range;

#define TL_WHOLE_METHOD ((tl_il_range){0, TL_NONE})

typedef struct {
    const tl_call *items;
    size_t count;
} tl_call_span;

tl_call_span tl_calls_within(const tl_method_il *il, tl_il_range range);
