// A .gcdump's node table, and how one node is decoded.
#pragma once

#include "base/bits.h"
#include "base/cursor.h"
#include "model/heap.h"

enum {
    TL_GCDUMP_BLOB_PADDING = 1 // A zero after the blob.
};

typedef struct {
    uint32_t node_count, root, type_count;
    uint32_t *offsets; // In the blob. Those of objects are used up.
    tl_bytes blob;
    const int32_t *default_sizes; // For each type.
    // The nodes that are no objects. At first it holds those without an address.
    tl_ranked_set pseudo;

    uint64_t undefined_nodes; // Results: those that are referred to, but never described.
    bool is_damaged;
} tl_gcdump_nodes;

// A node's numbers are read in turn. After damage, which sticks, they are all 0.
typedef struct {
    uint32_t type, size, children;
    tl_cursor rest;
} tl_gcdump_node;

// Signed, in up to five groups of seven bits, the most significant first. The padding ends a number that runs
// over the blob's end, so the bounds are checked once.
__attribute__((always_inline)) static inline uint32_t tl_read_gcdump_number(tl_cursor *cursor) {
    const uint8_t *at = cursor->at;
    uint32_t byte = *at++, value = ((byte & 0x7f) ^ 0x40) - 0x40;
#pragma GCC unroll 4
    for (int more = 0; more < 4; more++) {
        if (!(byte & 0x80)) break;
        byte = *at++;
        value = value << 7 | (byte & 0x7f);
    }
    cursor->at = at;
    if (!TL_UNLIKELY(byte & 0x80 || at > cursor->end)) return value;
    tl_cursor_fail(cursor);
    return 0;
}

__attribute__((always_inline)) static inline tl_gcdump_node tl_read_gcdump_node(const tl_gcdump_nodes *nodes,
                                                                                uint32_t index) {
    tl_gcdump_node node = {.rest = {nodes->blob.data, nodes->blob.data + nodes->blob.size, false}};
    tl_take(&node.rest, nodes->offsets[index]);
    uint32_t tagged = tl_read_gcdump_number(&node.rest);
    if (tagged >> 1 < nodes->type_count) {
        node.type = tagged >> 1;
        int32_t size =
            tagged & 1 ? (int32_t)tl_read_gcdump_number(&node.rest) : nodes->default_sizes[node.type];
        node.size = (uint32_t)TL_MAX(size, 0);
        node.children = tl_read_gcdump_number(&node.rest);
        if (!node.rest.failed && node.children <= tl_left(&node.rest)) return node;
    }
    tl_cursor_fail(&node.rest);
    return (tl_gcdump_node){.rest = node.rest};
}

static inline uint32_t tl_read_gcdump_child(const tl_gcdump_nodes *nodes, uint32_t index,
                                            tl_gcdump_node *node) {
    uint32_t child = index + tl_read_gcdump_number(&node->rest);
    if (!TL_UNLIKELY(child >= nodes->node_count)) return child;
    tl_cursor_fail(&node->rest);
    return index;
}

static inline bool tl_is_pseudo_node(const tl_gcdump_nodes *nodes, uint32_t node) {
    return tl_has_bit(nodes->pseudo.bits, node);
}

// For a pseudo-node, the object after it.
static inline uint32_t tl_object_of_node(const tl_gcdump_nodes *nodes, uint32_t node) {
    return node - tl_rank(&nodes->pseudo, node);
}
