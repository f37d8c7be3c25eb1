// What is worked out from heap graphs. All of it is small, owns its strings, and outlives the graph.
#pragma once

#include "base/cursor.h"
#include "base/units.h"
#include "model/heap.h"
#include "model/process_memory.h"

// Labels that stand where a root would.
#define TL_NO_ROOT "[no root]"             // Garbage, and the runtime's frozen objects.
#define TL_SEVERAL_ROOTS "[several roots]" // Among holders: no single object or root keeps these alive.
#define TL_LONE_OBJECTS "[lone objects]"   // In an ownership tree: each is the only one of its type.
// Stands in a chain for steps that were left out.
#define TL_ELIDED_STEPS "…"

enum {
    TL_DEFAULT_MIN_GROWTH = 1024
};

// The objects of one type that are reached by one chain of types from one root label; or that label itself.
typedef struct {
    const char *root;
    uint32_t parent; // TL_NONE for the label itself. A parent comes before its children.
    uint32_t type;   // TL_NONE for the label itself.
    uint32_t depth;
    uint32_t first_child, next_sibling; // By falling `total_bytes`. TL_NONE ends the list.
    bool repeats;                       // Repeated steps, as along a linked list, are folded into this one.
    bool elided;                        // Steps between the parent and this one were left out.
    const tl_field *field;              // The parent's field, or the static, that holds them. May be NULL.
    int64_t count, bytes;
    int64_t total_count, total_bytes; // With everything below.
} tl_heap_path;

// What else is known about the objects of one path in an ownership tree.
typedef struct {
    uint32_t smallest, largest;  // Their sizes.
    uint32_t outside_references; // From other branches of the tree.
    uint32_t sharer;             // The path of another branch that refers to most of them; may be TL_NONE.
} tl_ownership_detail;

// Every object is counted in exactly one path.
typedef struct {
    TL_ARRAY(tl_heap_path) paths;
    uint32_t first_root;          // The others are its siblings.
    tl_ownership_detail *details; // Beside the paths of an ownership tree; otherwise NULL.
} tl_path_tree;

typedef struct tl_summary_pool tl_summary_pool;

// See analyzer/heap/packing.h.
typedef struct {
    const tl_summary_pool *pool; // NULL unless the summary is packed.
    tl_bytes types, paths, holders, ownership;
} tl_packed_summary;

typedef struct {
    tl_snapshot snapshot;
    tl_packed_summary packed; // In a packed summary, this stands for all that follows.
    tl_heap_type_array types; // Indexed as in the graph.
    // Each is empty unless asked for.
    tl_path_tree paths;     // By the shortest strong chain, static roots first.
    tl_path_tree holders;   // By the dominator tree: `total_bytes` is what is retained.
    tl_path_tree ownership; // See analyzer/heap/ownership.h.
} tl_heap_summary;

// The summaries of a series of snapshots, oldest first.
typedef TL_ARRAY(tl_heap_summary) tl_heap_history;
typedef tl_heap_history tl_heap_timeline;

static inline double tl_share_of_heap(const tl_snapshot *snapshot, int64_t bytes) {
    return snapshot->bytes ? (double)bytes / (double)snapshot->bytes : 0;
}

typedef enum {
    TL_HEAP_BY_TYPE,
    TL_HEAP_BY_NAMESPACE,
    TL_HEAP_BY_ROOT
} tl_heap_grouping;

typedef struct {
    tl_heap_grouping grouping;
    tl_heap_type_array rows; // A namespace or a root has only a name and figures.
} tl_heap_groups;

typedef struct {
    tl_heap_summary summary; // With its holders.
    bool *shown;             // Beside those.
    bool truncated;          // A limit left some out.
} tl_dominator_view;

typedef struct {
    const tl_heap_type *type; // NULL stands for steps that were left out.
    const tl_field *field;    // The field of this type that leads to the next step; NULL when not known.
    int64_t count;            // Of the objects at this step.
    bool repeats;             // As in tl_heap_path.
} tl_path_step;

// The references from a root down to some objects.
typedef struct {
    const char *root;
    const tl_field *static_field; // For a static root whose declaration was found; otherwise NULL.
    tl_path_step *steps;          // The root's object is first.
    size_t length;
} tl_reference_path;

// Spells out one path of the tree. It borrows from the tree and the types. False when there is no memory.
bool tl_trace_path(tl_arena *arena, const tl_heap_type_array *types, const tl_path_tree *tree, uint32_t index,
                   tl_reference_path *path);

static inline const char *tl_step_name(const tl_path_step *step) {
    return step->type ? step->type->name : TL_ELIDED_STEPS;
}

typedef enum {
    TL_CONFIDENCE_LOW,
    TL_CONFIDENCE_MEDIUM,
    TL_CONFIDENCE_HIGH
} tl_confidence;

const char *tl_confidence_name(tl_confidence confidence); // "low"

typedef struct {
    const char *function, *display;
    const char *file; // NULL unless it is the user's own code.
    uint32_t line;
} tl_allocating_frame;

// One place where a type was allocated, whether or not those objects are the ones that stayed.
typedef struct {
    int64_t bytes;
    double share;                         // Of all that was allocated of the type.
    TL_ARRAY(tl_allocating_frame) frames; // The allocating function, then the nearest own lines above it.
} tl_allocation_site;

typedef TL_ARRAY(tl_allocation_site) tl_allocation_site_array;

// A path under another root on which a suspect's type grew too.
typedef struct {
    tl_reference_path path;
    int64_t bytes_per_snapshot;
} tl_further_growth;

typedef struct {
    tl_heap_type type; // As in the last whole snapshot.
    tl_confidence confidence;
    uint32_t streak;                      // Growths in a row, up to the last snapshot; 0 for a resting array.
    int64_t latest_bytes, latest_objects; // Gained in the last step.
    int64_t count_delta, bytes_delta;     // From the first whole snapshot to the last.
    int64_t bytes_per_snapshot;           // Over the streak.
    const int64_t *counts, *sizes;        // In each snapshot of the history.
    tl_reference_path path;               // The one that grew.
    const tl_heap_type *owner; // For a framework type or an array: what holds it on that path. May be NULL.
    const tl_heap_type *singleton; // Under a framework's root: the program's lone object on it. May be NULL.
    uint32_t group;
    uint32_t leak;                         // The one that has most of its growth; TL_NONE if none has any.
    TL_ARRAY(tl_further_growth) also_grew; // The largest few; they are part of `bytes_per_snapshot`.
    tl_allocation_site_array allocated_at; // The heaviest few, if allocations were recorded.
} tl_suspect;

// The suspects that one root holds.
typedef struct {
    const char *root;
    const tl_heap_type *holder;    // The root's object.
    const tl_heap_type *singleton; // The one that has most of what the suspects gained. May be NULL.
    tl_confidence confidence;
    bool has_grown;             // Otherwise it lost as much of other things as its suspects gained.
    int64_t bytes_per_snapshot; // The root object's growth if it has grown, or else the suspects'.
    uint32_t suspect_count;
} tl_suspect_group;

// What one type gains within a leak.
typedef struct {
    const tl_heap_type *type;
    int64_t bytes_per_snapshot;
    double objects_per_snapshot;
    int64_t count, bytes;       // In the last whole snapshot.
    uint32_t smallest, largest; // Those objects' sizes.
} tl_leaked_type;

// The object that a user would change to stop a leak, and its field that leads to what grows.
typedef struct {
    const char *type;  // In full. For a static of the user's, the type that declares it.
    const char *field; // NULL when not known.
    tl_field_certainty certainty;
    bool is_own;
    const char *root; // Unless NULL, no class is known to hold it, and `type` is that of this root's object.
} tl_holder;

// The delegates in an event whose targets are of one class.
typedef struct {
    const tl_heap_type *type;
    int64_t count;
} tl_subscribers;

// One holder that keeps growing, whatever the types in it.
typedef struct {
    tl_holder holder;
    tl_confidence confidence;
    uint32_t streak; // As a suspect's.
    int64_t bytes_per_snapshot;
    int64_t objects, bytes;         // All that it holds, in the last whole snapshot.
    int64_t *sizes;                 // Those bytes in each snapshot of the history; 0 for an incomplete one.
    TL_ARRAY(tl_leaked_type) types; // Largest growth first. There is at least one.
    const tl_heap_type *element;    // The user's type that is collected there; NULL if there is none.
    tl_reference_path path;         // From a root through the holder to the first type.
    size_t first_held;              // The first of its steps that lies inside the holder.
    TL_ARRAY(tl_subscribers) subscribers; // If it is an event. The most numerous first.
    TL_ARRAY(tl_holder) also_held_by;     // These refer to most of the same objects, so they must let go too.

    // Set by the library.
    const char *file; // The user's line that adds to it; NULL when not known.
    uint32_t line;
    tl_allocation_site_array allocated_at; // Of the first type that has any, among objects like the leaked.
} tl_leak;

// A holder whose bytes are spread over many objects: where a leak would collect.
typedef struct {
    tl_heap_type type;
    tl_reference_path path; // Of dominators.
    int64_t count, retained_objects, retained_bytes;
} tl_accumulation;

// It borrows from the history.
typedef struct {
    size_t whole_snapshots;            // Only these are compared; growth needs two.
    const tl_heap_summary *last;       // The last of them; NULL if there is none.
    int64_t min_growth;                // A step of fewer bytes counted as flat.
    int64_t largest_step;              // The most that any type gained between the last two.
    int64_t unnamed_growth;            // What types without a name gained then, unless that was flat.
    TL_ARRAY(tl_leak) leaks;           // Largest first. Warm-up and growth of a few kilobytes are left out.
    bool has_unexplained_growth;       // The suspects gained far more than any holder did.
    tl_process_memory process;         // Its steps are those between the whole snapshots.
    TL_ARRAY(tl_suspect) suspects;     // By confidence, then growth.
    TL_ARRAY(tl_suspect_group) groups; // Likewise.
    TL_ARRAY(tl_accumulation) accumulations; // With one whole snapshot, if its summary has holders.
} tl_leak_report;

typedef struct {
    tl_reference_path path;
    bool folded; // The path stands for longer ones too.
    int64_t objects, bytes;
} tl_retention_path;

// An object, or a root label. Nodes are in depth-first order from the roots.
typedef struct {
    const char *name; // The type or the label.
    const char *file; // The type's anchor; may be NULL.
    uint32_t line;
    uint32_t parent; // The holder on the shortest path; TL_NONE for a root label.
    uint32_t depth;
    uint32_t skipped;      // Objects left out between the parent and this one.
    const tl_field *field; // The parent's; may be NULL.
    bool is_instance;
    uint64_t address; // 0 when not known.
    int64_t bytes, retained_bytes;
} tl_retention_node;

typedef struct {
    uint32_t from, to;     // `from` holds `to`.
    const tl_field *field; // May be NULL.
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
