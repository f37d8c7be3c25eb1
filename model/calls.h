// A profile added up by who calls whom.
#pragma once

#include "base/array.h"

typedef struct {
    uint32_t caller, callee; // Functions.
    int64_t weight;          // Of the samples with such a call, however often it recurs in one.
} tl_call_total;

typedef TL_ARRAY(tl_call_total) tl_call_totals;
