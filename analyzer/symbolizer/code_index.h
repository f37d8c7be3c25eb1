// All that the resolvers of one trace look things up in. It is built once and only read afterwards, so they
// can share it across threads.
//
// A program has many more methods than its samples ever meet. Only the code that may hold an address of the
// trace's stacks is indexed.
#pragma once

#include "analyzer/symbolizer/code_map.h"
#include "analyzer/symbolizer/il_maps.h"
#include "analyzer/symbolizer/method_index.h"

struct tl_code_index {
    tl_code_map code;
    tl_il_map_index maps;
    tl_method_index methods; // Not built if the trace describes no methods, since it is then rarely needed.
};

// The trace's stacks and code must not change afterwards. NULL when there is no memory.
const tl_code_index *tl_index_code(tl_arena *arena, const tl_trace *trace);
