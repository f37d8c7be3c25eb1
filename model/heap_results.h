// What is worked out from heap graphs. All of it is small, owns its strings, and outlives the graph.
#pragma once

#include "base/units.h"
#include "model/heap.h"

// Labels that stand where a root would.
#define TL_NO_ROOT "[no root]"             // Garbage, and the runtime's frozen objects.
#define TL_SEVERAL_ROOTS "[several roots]" // Among holders: no single object or root keeps these alive.
// Stands in a chain for steps that were left out.
#define TL_ELIDED_STEPS "…"

// The objects of one type that are reached by one chain of types from one root label; or that label itself.
typedef struct {
    const char *root;
    uint32_t parent; // TL_NONE for the label itself. A parent comes before its children.
    uint32_t type;   // TL_NONE for the label itself.
    uint32_t depth;
    uint32_t first_child, next_sibling; // By falling `total_bytes`. TL_NONE ends the list.
    bool repeats;                       // Repeated steps, as along a linked list, are folded into this one.
    bool elided;                        // Steps between the parent and this one were left out.
    int64_t count, bytes;
    int64_t total_count, total_bytes; // With everything below.
} tl_heap_path;

// Every object is counted in exactly one path.
typedef struct {
    TL_ARRAY(tl_heap_path) paths;
    uint32_t first_root; // The others are its siblings.
} tl_path_tree;

typedef struct {
    tl_snapshot snapshot;
    tl_heap_type_array types; // Indexed as in the graph.
    // Each is empty unless asked for.
    tl_path_tree paths;   // By the shortest strong chain, static roots first.
    tl_path_tree holders; // By the dominator tree: `total_bytes` is what is retained.
} tl_heap_summary;

// In the order in which they were taken.
// The summaries of a series of snapshots, oldest first.
typedef TL_ARRAY(tl_heap_summary) tl_heap_history;
typedef tl_heap_history tl_heap_timeline;

// The type names from the root's object down to the path's own, ending with NULL. NULL without memory.
const char **tl_path_chain(tl_arena *arena, const tl_heap_type_array *types, const tl_path_tree *tree,
                           uint32_t path);

typedef enum {
    TL_CONFIDENCE_LOW,
    TL_CONFIDENCE_MEDIUM,
    TL_CONFIDENCE_HIGH
} tl_confidence;

const char *tl_confidence_name(tl_confidence confidence); // "low"

typedef struct {
    const char *function;
    const char *file; // NULL unless it is the user's own code.
    uint32_t line;
} tl_allocating_frame;

// One place where a type was allocated, whether or not those objects are the ones that stayed.
typedef struct {
    int64_t bytes;
    double share;                         // Of all that was allocated of the type.
    TL_ARRAY(tl_allocating_frame) frames; // The allocating function, then the nearest own lines above it.
} tl_allocation_site;

// A path under another root on which a suspect's type grew too.
typedef struct {
    const char *root;
    const char **path;
    int64_t bytes_per_snapshot;
} tl_further_growth;

typedef struct {
    tl_heap_type type; // As in the last whole snapshot.
    tl_confidence confidence;
    const char *badge;                // "⚠ HIGH +70.3 KB leak (1000 objects)"; NULL for a resting array.
    uint32_t streak;                  // Growths in a row, up to the last snapshot.
    int64_t count_delta, bytes_delta; // From the first whole snapshot to the last.
    int64_t bytes_per_snapshot;       // Over the streak.
    const int64_t *counts, *sizes;    // In each snapshot of the history.
    const char *root;
    const char **path;         // The chain that grew, as from tl_path_chain().
    const tl_heap_type *owner; // For a framework type or an array: what holds it on that path. May be NULL.
    const tl_heap_type *singleton; // Under a framework's root: the program's lone object on it. May be NULL.
    uint32_t group;
    TL_ARRAY(tl_further_growth) also_grew;     // The largest few; they are part of `bytes_per_snapshot`.
    TL_ARRAY(tl_allocation_site) allocated_at; // The heaviest few, once tl_add_allocation_sites() has looked.
} tl_suspect;

// The suspects that one root holds.
typedef struct {
    const char *root;
    const char *holder; // The type of the root's object.
    const char
        *sentence; // "static sessions (Dictionary<Int32, Session>) grew by 4.1 MB per snapshot and ..."
    tl_confidence confidence;
    int64_t bytes_per_snapshot;
    uint32_t suspect_count;
} tl_suspect_group;

// A holder whose bytes are spread over many objects: where a leak would collect.
typedef struct {
    tl_heap_type type;
    const char *root;
    const char **path; // Of dominators.
    int64_t count, retained_objects, retained_bytes;
} tl_accumulation;

// It borrows from the history.
typedef struct {
    size_t whole_snapshots;                  // Only these are compared; growth needs two.
    TL_ARRAY(tl_suspect) suspects;           // By confidence, then growth.
    TL_ARRAY(tl_suspect_group) groups;       // Likewise.
    TL_ARRAY(tl_accumulation) accumulations; // With one whole snapshot, if its summary has holders.
} tl_leak_report;

typedef struct {
    const char *root;
    const char **chain;
    bool folded; // The chain stands for longer ones too.
    int64_t objects, bytes;
} tl_retention_path;

// An object, or a root label. Nodes are in depth-first order from the roots.
typedef struct {
    const char *name; // The type or the label.
    const char *file; // The type's anchor; may be NULL.
    uint32_t line;
    uint32_t parent; // The holder on the shortest path; TL_NONE for a root label.
    uint32_t depth;
    uint32_t skipped; // Objects left out between the parent and this one.
    bool is_instance;
    uint64_t address; // 0 when not known.
    int64_t bytes, retained_bytes;
} tl_retention_node;

typedef struct {
    uint32_t from, to; // `from` holds `to`.
    uint32_t skipped;
} tl_retention_edge;

// Why the instances of some types are alive.
typedef struct {
    tl_heap_type_array types;
    int64_t instances, bytes, retained_bytes;
    TL_ARRAY(tl_retention_path) paths; // Largest first. They cover every instance.
    TL_ARRAY(tl_retention_node) nodes;
    TL_ARRAY(tl_retention_edge) edges;
    bool truncated; // Of the nodes and edges.
} tl_retention;
