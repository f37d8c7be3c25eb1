// What the JIT inlined where. The runtime gives the inlined methods only as tokens of their modules.
#pragma once

#include "base/map.h"

// One instantiation of a method.
typedef struct {
    uint64_t id, module_id, type_id;
    int64_t time;
    uint32_t token;
    uint32_t previous;                       // The method that had this id before an unload, or TL_NONE.
    uint32_t first_argument, argument_count; // Its own type arguments, in `argument_ids`.
} tl_runtime_method;

// The compiled method, which is node 0, or a call that was inlined into it. Parents precede their children.
typedef struct {
    uint64_t method_id;
    uint32_t parent;      // TL_NONE for node 0, and where the runtime lost the link.
    uint32_t call_offset; // In the parent's IL.
} tl_inline_node;

// The code from here to the next mapping is a statement of this node.
typedef struct {
    uint32_t native_offset, node, il_offset;
} tl_inline_mapping;

typedef struct {
    uint64_t method_id, rejit_id;
    int64_t time;
    uint32_t node_count, mapping_count; // Both are 0 when nothing was inlined.
    const tl_inline_node *nodes;
    const tl_inline_mapping *mappings; // By native offset.
} tl_inline_tree;

typedef struct {
    TL_ARRAY(tl_inline_tree) trees;
    TL_ARRAY(tl_runtime_method) methods;
    tl_u64_array argument_ids;
    tl_map method_by_id; // The latest of that id.
} tl_inlining;

// The index of the method that had the id at that time. TL_NONE when the runtime did not describe it.
uint32_t tl_runtime_method_at(const tl_inlining *inlining, uint64_t id, int64_t time);
