// Ties an allocation profile, in which a nested type has only its simple name, to the program's types.
#pragma once

#include "analyzer/anchors/anchors.h"
#include "model/profile.h"

// NULL when the stack has none of the user's own lines.
const tl_frame *tl_innermost_own_frame(const tl_profile *profile, uint32_t index);

// Gives the user's nested types their full names, telling namesakes apart by the line that allocates them.
bool tl_name_allocated_types(tl_profile *allocations, const tl_own_program *program);

// The samples of one type from one stack, with objects of about one size.
typedef struct {
    uint32_t stack;
    int64_t bytes, samples;
    int64_t objects; // 0 when the runtime does not give their sizes.
} tl_allocating_stack;

typedef TL_ARRAY(tl_allocating_stack) tl_allocating_stacks;

// Each allocated type's stacks.
typedef struct {
    const tl_profile *profile;
    tl_intern_table types;
    tl_allocating_stacks *stacks;
} tl_allocation_index;

bool tl_index_allocations(tl_arena *arena, const tl_profile *allocations, tl_allocation_index *index);
// `type` is a full name. Empty when it was not seen. An own type is matched by its full name alone.
tl_allocating_stacks tl_stacks_allocating(tl_arena *arena, const tl_allocation_index *index, const char *type,
                                          bool is_own);
// Of the lines, the one under which most of the stacks' bytes were allocated; the first if none was seen.
tl_source_line tl_line_seen_allocating(const tl_allocation_index *index, tl_allocating_stacks stacks,
                                       const tl_source_line_array *lines);
