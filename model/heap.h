// The one heap graph. Heap walks and .gcdump files become the same flat arrays.
#pragma once

#include "model/category.h"
#include "model/module.h"

enum {
    TL_LEAST_OBJECTS_IN_PART = 1 << 14 // Fewer are not worth a thread.
};

// The room that the heap took, as the walk's collection reported it.
typedef struct {
    bool is_known;
    int64_t free_bytes;       // Between the objects, afterwards.
    int64_t bytes_before;     // With garbage and free space.
    int64_t committed_before; // All that the collector had taken from the system; 0 before .NET 8.
} tl_heap_space;

// What is known of a snapshot without its graph.
typedef struct {
    const char *name;   // For messages: the file, and which walk when it holds several.
    const char *format; // "nettrace" or "gcdump".
    const char *tool;   // What wrote a .gcdump; empty when not known.
    uint32_t format_version, pointer_size;
    uint32_t process_id; // 0 when not known.
    // The library's numbers for its folder and its process; the second is TL_NONE when it is not known.
    uint32_t recording, process;
    int64_t unix_ns;     // When it was taken; 0 when not known.
    bool has_local_time; // PerfView's: `unix_ns` is off by a time zone that the file does not give.
    int64_t objects, bytes;
    bool complete;    // Otherwise totals are too low, and paths and retained sizes mean little.
    const char *loss; // What an incomplete one lacks, to follow "is incomplete: ".
    bool estimated;   // Sampled: each object stands for several.
    int64_t clock_ns; // A walk's time on the clock of its capture.
    tl_heap_space space;
    // A .gcdump's own tables, with pseudo-nodes and unused types. `reached_pseudo_nodes` includes the root.
    uint64_t stored_nodes, stored_types, stored_edges, reached_pseudo_nodes;
} tl_snapshot;

// When it was taken, in UTC; 0 when that is not known.
static inline int64_t tl_snapshot_utc(const tl_snapshot *snapshot) {
    return snapshot->has_local_time ? 0 : snapshot->unix_ns;
}

// Whether both have times that can be compared.
static inline bool tl_share_a_clock(const tl_snapshot *a, const tl_snapshot *b) {
    return a->unix_ns > 0 && b->unix_ns > 0 && a->has_local_time == b->has_local_time;
}

// A type as the capture describes it.
typedef struct {
    uint64_t id, module_id; // The runtime's; 0 in a .gcdump.
    const char *name;       // As reported: a nested type has its simple name only.
    uint32_t module;        // In `modules`; TL_NONE when not known. An array has its element's.
    uint32_t token;         // A TypeDef in that module; 0 for an array and in a .gcdump.
    bool is_array;
    bool is_unnamed; // The capture has no name for it, and `name` is a stand-in.
    bool has_instances;
    uint32_t first_argument, argument_count; // In `arguments`: type arguments, or an array's element.
    double multiplier;                       // How many objects each instance stands for.

    // From the program's symbols, set before the types are named. NULL when not known.
    const char *enclosing; // "Shop.Stage" for Shop.Stage+CheckedOut.
    const char *file;      // The anchor.
    uint32_t line;
    bool has_owner;
    tl_category owner;
    bool never_suspect; // An F# struct, or a union's case without fields.

    uint32_t type; // In `types`, once they are named.
} tl_reported_type;

// A type as users know it. Two may share a name.
typedef struct {
    const char *name;   // In full: Shop.Stage+CheckedOut.
    const char *module; // Empty when not known.
    const char *file;   // The anchor; NULL when there is none.
    uint32_t line, token;
    bool is_array, is_delegate, is_unnamed, never_suspect;
    tl_category owner;  // See dotnet/ownership.h. An array has its element's.
    uint64_t key;       // The same in every snapshot of one build, if they have the same format.
    uint64_t loose_key; // Of what is left of the name in any format.
    int64_t count, bytes;
    int64_t retained_bytes; // In a summary that asked for it.
} tl_heap_type;

typedef TL_ARRAY(tl_heap_type) tl_heap_type_array;

static inline bool tl_is_framework_type(const tl_heap_type *type) {
    return type->owner == TL_CATEGORY_FRAMEWORK;
}

static inline bool tl_is_own_class(const tl_heap_type *type) {
    return type->owner == TL_CATEGORY_OWN && !type->is_array;
}

// In the order in which paths prefer them.
typedef enum {
    TL_ROOT_STATIC,
    TL_ROOT_STACK,
    TL_ROOT_HANDLE,
    TL_ROOT_OTHER,
    TL_ROOT_FINALIZER,
    TL_ROOT_DEPENDENT, // A dependent handle's value, whose key a .gcdump or Mono does not give.
    TL_ROOT_KIND_COUNT
} tl_root_kind;

typedef enum {
    TL_FIELD_UNKNOWN,
    TL_FIELD_AMBIGUOUS, // Several fit, and the name lists them: "first|second".
    TL_FIELD_PROBABLE,  // A static that the runtime does not name, found by its type alone.
    TL_FIELD_CERTAIN,
} tl_field_certainty;

// A field that holds a reference. Names are as in the source.
typedef struct {
    const char *name; // With the struct fields that lead to it: "range.Start".
    tl_field_certainty certainty;
    // One part of that name, the user's if there is one, and its type in full. NULL if ambiguous.
    const char *member, *declared_by;
    bool is_own;
} tl_field;

typedef TL_ARRAY(tl_field) tl_field_array;

// With its strings. NULL when there is no memory.
const tl_field *tl_copy_field(tl_arena *arena, const tl_field *field);

// A strong reference from outside the heap.
typedef struct {
    const char *label; // "static sessions", "stack", "strong handle"
    const char *field; // A static's name as compiled ("sessions@6"); otherwise NULL.
    tl_root_kind kind;
    uint32_t object;
    const tl_field *declaration; // A static's, once it is found.
    uint8_t namesake;            // Tells statics of one name apart.
} tl_heap_root;

// An object's reported type and size share 32 bits. Where they do not fit, the header is TL_LARGE_HEADER plus
// an index of the heap's `large_headers`.
#define TL_LARGE_HEADER 0x80000000U
enum {
    TL_HEADER_SIZE_BITS = 14
};

typedef struct {
    uint64_t size;
    uint32_t reported;
} tl_large_header;

typedef struct {
    tl_arena *arena; // Owns everything here but the snapshot's and modules' strings, which outlive it.
    tl_snapshot snapshot;
    size_t number, series_length; // It is snapshot `number`, counting from 1, of so many.

    uint32_t object_count;
    uint32_t *headers;     // Read with tl_object_reported() and tl_object_size().
    uint32_t *edge_starts; // Object i refers to edges[edge_starts[i]] up to edges[edge_starts[i + 1]].
    uint32_t *edges;       // A dependent handle is an edge from its key to its value.
    uint64_t *addresses;   // NULL unless asked for.
    TL_ARRAY(tl_large_header) large_headers;
    TL_ARRAY(tl_heap_root) roots;
    tl_u64_array dependents; // Those edges again, as sorted pairs of key and value. They end the key's edges.

    tl_module_array modules; // Those of a .gcdump have only a path and a name.
    TL_ARRAY(tl_reported_type) reported;
    tl_u32_array arguments;   // In `reported`.
    tl_heap_type_array types; // Those with instances, once named.

    // See analyzer/fields. An edge's number is 0, or counts from 1 in the `fields` of its holder's type.
    bool has_named_statics;
    uint8_t *edge_fields;   // Beside the edges; NULL unless they were named.
    tl_field_array *fields; // Beside the types.
} tl_heap;

// No real heap is larger, and sums up to it are exact as doubles.
#define TL_MOST_HEAP_BYTES (UINT64_C(1) << 52)

static inline uint64_t tl_object_size(const tl_heap *heap, uint32_t object) {
    uint32_t header = heap->headers[object];
    if (TL_UNLIKELY(header >= TL_LARGE_HEADER))
        return heap->large_headers.items[header - TL_LARGE_HEADER].size;
    return header & ((1U << TL_HEADER_SIZE_BITS) - 1);
}

// In `reported`.
static inline uint32_t tl_object_reported(const tl_heap *heap, uint32_t object) {
    uint32_t header = heap->headers[object];
    if (TL_UNLIKELY(header >= TL_LARGE_HEADER))
        return heap->large_headers.items[header - TL_LARGE_HEADER].reported;
    return header >> TL_HEADER_SIZE_BITS;
}

// In `types`.
static inline uint32_t tl_object_type(const tl_heap *heap, uint32_t object) {
    return heap->reported.items[tl_object_reported(heap, object)].type;
}

static inline uint8_t tl_field_number(const tl_heap *heap, uint32_t edge) {
    return heap->edge_fields ? heap->edge_fields[edge] : 0;
}

// NULL for the number 0.
static inline const tl_field *tl_field_of(const tl_heap *heap, uint32_t type, uint8_t number) {
    return number ? &heap->fields[type].items[number - 1] : NULL;
}

// How many objects this one stands for: 1, unless the snapshot is sampled.
static inline double tl_object_weight(const tl_heap *heap, uint32_t object) {
    return heap->snapshot.estimated ? heap->reported.items[tl_object_reported(heap, object)].multiplier : 1;
}

static inline double tl_object_bytes(const tl_heap *heap, uint32_t object) {
    return (double)(int64_t)tl_object_size(heap, object) * tl_object_weight(heap, object);
}

// A sum of weights or bytes as a whole number.
static inline int64_t tl_rounded(double amount) {
    return (int64_t)(amount + 0.5);
}

static inline bool tl_fits_header(uint32_t reported, uint64_t size) {
    return reported < TL_LARGE_HEADER >> TL_HEADER_SIZE_BITS && size < 1U << TL_HEADER_SIZE_BITS;
}

// For what fits.
static inline uint32_t tl_small_header(uint32_t reported, uint64_t size) {
    return reported << TL_HEADER_SIZE_BITS | (uint32_t)size;
}

// False when there is no memory.
static inline bool tl_make_header(tl_heap *heap, uint32_t reported, uint64_t size, uint32_t *header) {
    if (!TL_UNLIKELY(!tl_fits_header(reported, size))) {
        *header = tl_small_header(reported, size);
        return true;
    }
    *header = TL_LARGE_HEADER + (uint32_t)heap->large_headers.count;
    if (heap->large_headers.count == TL_LARGE_HEADER) return tl_out_of_memory(heap->arena->diag);
    return TL_PUSH(heap->arena, &heap->large_headers, (tl_large_header){size, reported});
}

// In `types`; TL_NONE if there is none of that full name.
uint32_t tl_find_heap_type(const tl_heap *heap, const char *name);
// A walk has them, and a .gcdump has not.
bool tl_has_type_tokens(const tl_heap *heap);
// A name without namespaces, in C# style: Dictionary<Int32, Session>. NULL when there is no memory.
const char *tl_short_type_name(tl_arena *arena, const char *name);
// How much of a type's name is its namespace.
size_t tl_namespace_length(const char *name);
