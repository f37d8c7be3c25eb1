// The nodes are the objects, in order, and after them the pseudo-nodes: one for each root label, the groups
// that dotnet-gcdump puts those in, and the top.
#include "writers/heap/gcdump.h"

#include "base/intern.h"
#include "base/text.h"
#include "base/units.h"
#include "model/gcdump_format.h"

enum {
    OLDEST_READER = 8,
    MADE_UP_ADDRESS_STEP = 32,
    BYTES_PER_NUMBER = 5
};

enum {
    TOP,
    STATICS,
    THREAD_STATICS,
    OTHER_ROOTS,
    FIXED_GROUPS
};

typedef struct {
    const char *name;
    tl_u32_array children; // Nodes.
} pseudo_node;

typedef struct {
    tl_arena scratch;
    tl_output *out;
    const tl_heap *heap;
    tl_intern_table labels;
    TL_ARRAY(pseudo_node) pseudo_nodes;
    uint32_t *type_of;       // By reported type and size class: the file's type.
    tl_u64_array file_types; // Pairs of the same, from the file's type 1 on.
    tl_u32_array default_sizes;
    uint32_t *offsets;
    tl_byte_array blob;
} dump_writer;

// Viewers tell large objects apart by these, and dotnet-gcdump shows one size for each type.
static const char *const size_classes[] = {"",
                                           " (Bytes > 1K)",
                                           " (Bytes > 10K)",
                                           " (Bytes > 100K)",
                                           " (Bytes > 1M)",
                                           " (Bytes > 10M)",
                                           " (Bytes > 100M)"};
#define SIZE_CLASSES TL_COUNT_OF(size_classes)

static void put_u8(tl_output *out, uint8_t value) {
    tl_write(out, &value, sizeof value);
}

static void put_u32(tl_output *out, uint32_t value) {
    tl_write(out, &value, sizeof value);
}

static void put_u64(tl_output *out, uint64_t value) {
    tl_write(out, &value, sizeof value);
}

static void put_float(tl_output *out, double value) {
    float narrow = (float)value;
    tl_write(out, &narrow, sizeof narrow);
}

static uint32_t utf16_length(const char *text) {
    uint32_t units = 0;
    while (*text) units += tl_utf8_next(&text) > 0xffff ? 2 : 1;
    return units;
}

// Each UTF-16 unit is encoded by itself, so a surrogate pair takes six bytes.
static void put_units(tl_output *out, const char *text) {
    while (*text) {
        uint32_t character = tl_utf8_next(&text);
        char bytes[4];
        if (character <= 0xffff) {
            tl_write(out, bytes, tl_utf8_put(bytes, character));
            continue;
        }
        uint32_t pair[] = {0xd800 + ((character - 0x10000) >> 10), 0xdc00 + (character & 0x3ff)};
        for (size_t i = 0; i < TL_COUNT_OF(pair); i++)
            tl_write(out,
                     (uint8_t[]){0xed, (uint8_t)(0x80 | (pair[i] >> 6 & 0x3f)),
                                 (uint8_t)(0x80 | (pair[i] & 0x3f))},
                     3);
    }
}

static void put_joined(tl_output *out, const char *start, const char *end) {
    put_u32(out, utf16_length(start) + utf16_length(end));
    put_units(out, start);
    put_units(out, end);
}

static void put_string(tl_output *out, const char *text) {
    if (text[0])
        put_joined(out, text, "");
    else
        put_u32(out, UINT32_MAX);
}

static void begin_object(tl_output *out, const char *type, uint32_t version, uint32_t oldest_reader) {
    tl_write(out, (uint8_t[]){TL_GCDUMP_BEGIN, TL_GCDUMP_BEGIN, TL_GCDUMP_NULL}, 3);
    put_u32(out, version);
    put_u32(out, oldest_reader);
    put_string(out, type);
    put_u8(out, TL_GCDUMP_END);
}

static uint32_t add_pseudo_node(dump_writer *writer, const char *name, uint32_t parent) {
    uint32_t number = name ? tl_intern_string(&writer->scratch, &writer->labels, name) : TL_NONE;
    if (number != writer->pseudo_nodes.count) return number;
    if (!TL_PUSH(&writer->scratch, &writer->pseudo_nodes, (pseudo_node){.name = name})) return TL_NONE;
    if (parent == TL_NONE) return number;
    tl_u32_array *siblings = &writer->pseudo_nodes.items[parent].children;
    return TL_PUSH(&writer->scratch, siblings, writer->heap->object_count + number) ? number : TL_NONE;
}

static uint32_t pseudo_node_of(dump_writer *writer, const tl_heap_root *root) {
    const tl_heap *heap = writer->heap;
    switch (root->kind) {
    case TL_ROOT_STATIC: {
        bool per_thread = tl_starts_with(root->label, "thread ");
        const char *name = tl_format(&writer->scratch, "[%sstatic var %s.%s]", per_thread ? "thread " : "",
                                     heap->types.items[tl_object_type(heap, root->object)].name, root->field);
        return add_pseudo_node(writer, name, per_thread ? THREAD_STATICS : STATICS);
    }
    case TL_ROOT_STACK: return add_pseudo_node(writer, "[local vars]", TOP);
    case TL_ROOT_FINALIZER: return add_pseudo_node(writer, "[finalizer Handles]", OTHER_ROOTS);
    case TL_ROOT_DEPENDENT: return add_pseudo_node(writer, "[Dependent Handles]", OTHER_ROOTS);
    case TL_ROOT_HANDLE:
        return add_pseudo_node(
            writer, tl_starts_with(root->label, "pinning") ? "[pinning Handles]" : "[strong Handles]",
            OTHER_ROOTS);
    default: return add_pseudo_node(writer, "[other Handles]", OTHER_ROOTS);
    }
}

static bool gather_roots(dump_writer *writer) {
    static const char *const names[] = {"[.NET Roots]", "[static vars]", "[thread static vars]",
                                        "[other roots]"};
    for (uint32_t i = 0; i < FIXED_GROUPS; i++)
        if (add_pseudo_node(writer, names[i], i == TOP ? TL_NONE : TOP) == TL_NONE) return false;
    TL_EACH(const tl_heap_root, root, &writer->heap->roots) {
        uint32_t node = pseudo_node_of(writer, root);
        if (node == TL_NONE ||
            !TL_PUSH(&writer->scratch, &writer->pseudo_nodes.items[node].children, root->object))
            return false;
    }
    return true;
}

// Signed, with the most significant group first. There is room.
static inline void add_number(tl_byte_array *blob, uint32_t bits) {
    uint32_t magnitude = bits >> 31 ? ~bits : bits;
    uint64_t extended = (uint64_t)(int64_t)(int32_t)bits;
    unsigned shift = 0;
    while (shift < 28 && magnitude >> (shift + 6)) shift += 7;
    for (; shift; shift -= 7) blob->items[blob->count++] = (uint8_t)(extended >> shift | 0x80);
    blob->items[blob->count++] = bits & 0x7f;
}

static bool too_large(dump_writer *writer) {
    return tl_fail(
        writer->scratch.diag, TL_ERROR_LIMIT_EXCEEDED,
        "%s is too large for a .gcdump, which ends at 4 GB. tracelift reads the raw walk as it is.",
        writer->heap->snapshot.name);
}

// `size` is TL_NONE when it is the type's default.
static bool add_node(dump_writer *writer, uint32_t node, uint32_t type, uint32_t size,
                     const uint32_t *children, size_t child_count) {
    tl_byte_array *blob = &writer->blob;
    if (!TL_RESERVE(&writer->scratch, blob, (child_count + 3) * BYTES_PER_NUMBER)) return false;
    writer->offsets[node] = (uint32_t)blob->count;
    add_number(blob, type << 1 | (size != TL_NONE));
    if (size != TL_NONE) add_number(blob, size);
    add_number(blob, (uint32_t)child_count);
    for (size_t i = 0; i < child_count; i++) add_number(blob, children[i] - node);
    return blob->count <= INT32_MAX || too_large(writer);
}

static uint32_t stored_size(const tl_heap *heap, uint32_t object) {
    return (uint32_t)TL_MIN(tl_object_size(heap, object), INT32_MAX);
}

static bool add_object(dump_writer *writer, uint32_t object) {
    const tl_heap *heap = writer->heap;
    uint32_t size = stored_size(heap, object), size_class = 0, reported = tl_object_reported(heap, object);
    for (uint32_t limit = 1000; size > limit && size_class + 1 < SIZE_CLASSES; limit *= 10) size_class++;
    uint32_t *type = &writer->type_of[reported * SIZE_CLASSES + size_class];
    if (!*type) {
        if (!TL_PUSH(&writer->scratch, &writer->file_types, tl_pair(reported, size_class)) ||
            !TL_PUSH(&writer->scratch, &writer->default_sizes, size))
            return false;
        *type = (uint32_t)writer->file_types.count;
    }
    uint32_t start = heap->edge_starts[object];
    return add_node(writer, object, *type, size == writer->default_sizes.items[*type - 1] ? TL_NONE : size,
                    heap->edges + start, heap->edge_starts[object + 1] - start);
}

static bool encode_nodes(dump_writer *writer) {
    const tl_heap *heap = writer->heap;
    size_t nodes = heap->object_count + writer->pseudo_nodes.count;
    writer->offsets = TL_BLOCK(&writer->scratch, uint32_t, nodes);
    writer->type_of = TL_NEW(&writer->scratch, uint32_t, heap->reported.count * SIZE_CLASSES);
    // Offset 0 is for nodes that were never defined.
    if (!writer->offsets || !writer->type_of || !add_node(writer, 0, 0, TL_NONE, NULL, 0)) return false;
    for (uint32_t object = 0; object < heap->object_count; object++)
        if (!add_object(writer, object)) return false;
    for (uint32_t i = 0; i < writer->pseudo_nodes.count; i++) {
        const tl_u32_array *children = &writer->pseudo_nodes.items[i].children;
        if (!add_node(writer, heap->object_count + i, (uint32_t)writer->file_types.count + 1 + i, TL_NONE,
                      children->items, children->count))
            return false;
    }
    return true;
}

static void put_type(tl_output *out, const char *name, const char *suffix, uint32_t size,
                     const char *module) {
    put_joined(out, name, suffix);
    put_u32(out, size);
    put_string(out, module);
}

static uint32_t type_count(const dump_writer *writer) {
    return (uint32_t)(1 + writer->file_types.count + writer->pseudo_nodes.count);
}

static void put_graph(dump_writer *writer) {
    const tl_heap *heap = writer->heap;
    tl_output *out = writer->out;
    uint32_t nodes = heap->object_count + (uint32_t)writer->pseudo_nodes.count;
    uint64_t bytes = 0;
    for (uint32_t object = 0; object < heap->object_count; object++) bytes += stored_size(heap, object);
    begin_object(out, "Graphs.MemoryGraph", 1, 0);
    put_u64(out, bytes);
    put_u32(out, heap->object_count + TOP);
    put_u32(out, type_count(writer));
    put_type(out, "UNDEFINED", "", 0, "");
    for (size_t i = 0; i < writer->file_types.count; i++) {
        const tl_reported_type *type = &heap->reported.items[writer->file_types.items[i] >> 32];
        put_type(out, heap->types.items[type->type].name, size_classes[(uint32_t)writer->file_types.items[i]],
                 writer->default_sizes.items[i],
                 type->module == TL_NONE ? "" : heap->modules.items[type->module].path);
    }
    TL_EACH(const pseudo_node, node, &writer->pseudo_nodes) put_type(out, node->name, "", 0, "");
    put_u32(out, nodes);
    tl_write(out, writer->offsets, nodes * sizeof *writer->offsets);
    put_u32(out, (uint32_t)writer->blob.count);
    tl_write(out, writer->blob.items, writer->blob.count);
    put_u32(out, nodes);
    for (uint32_t object = 0; object < heap->object_count; object++)
        put_u64(out,
                heap->addresses ? heap->addresses[object] : (object + UINT64_C(1)) * MADE_UP_ADDRESS_STEP);
    for (size_t i = 0; i < writer->pseudo_nodes.count; i++) put_u64(out, 0);
    tl_write(out, (uint8_t[]){TL_GCDUMP_BYTE, heap->snapshot.pointer_size == 8, TL_GCDUMP_END}, 3);
    if (!heap->snapshot.estimated) bytes = (uint64_t)heap->snapshot.bytes;
    put_u8(out, heap->snapshot.pointer_size == 8);
    put_float(out, heap->object_count ? (double)heap->snapshot.objects / heap->object_count : 1);
    put_float(out, bytes ? (double)heap->snapshot.bytes / (double)bytes : 1);
}

static void put_details(dump_writer *writer) {
    const tl_snapshot *snapshot = &writer->heap->snapshot;
    tl_output *out = writer->out;
    tl_write(out, (uint8_t[]){TL_GCDUMP_NULL, TL_GCDUMP_NULL}, 2); // JavaScript and generation details.
    put_joined(out, snapshot->loss ? TL_GCDUMP_INCOMPLETE : "", snapshot->loss ? snapshot->loss : "");
    int64_t unix_ns = tl_snapshot_utc(snapshot);
    put_u64(out, unix_ns > 0 ? (uint64_t)(TL_GCDUMP_UNIX_EPOCH + unix_ns / TL_GCDUMP_NS_PER_TICK) : 0);
    put_string(out, ""); // The machine.
    put_string(out, ""); // The process.
    put_u32(out, snapshot->process_id);
    put_u64(out, 0); // Committed memory.
    put_u64(out, 0); // Resident memory.
    put_u32(out, snapshot->estimated ? type_count(writer) : 0);
    for (size_t i = 0; snapshot->estimated && i < type_count(writer); i++) {
        bool is_real = i && i <= writer->file_types.count;
        put_float(out, is_real
                           ? writer->heap->reported.items[writer->file_types.items[i - 1] >> 32].multiplier
                           : 1);
    }
}

// An empty region for COM objects, the tool's name, and the table that says where that region ends.
static bool put_ending(dump_writer *writer, uint64_t start) {
    tl_output *out = writer->out;
    put_u8(out, TL_GCDUMP_REGION);
    put_u32(out, 0);
    put_u8(out, TL_GCDUMP_NULL);
    uint64_t region_end = tl_output_size(out) - start;
    put_u8(out, TL_GCDUMP_STRING);
    put_string(out, TL_GCDUMP_OWN_TOOL);
    tl_write(out, (uint8_t[]){TL_GCDUMP_END, TL_GCDUMP_END}, 2);
    uint64_t table = tl_output_size(out) - start, trailer = table + 2 * sizeof(uint32_t);
    put_u32(out, 1);
    put_u32(out, (uint32_t)region_end);
    put_u32(out, (uint32_t)table);
    put_u32(out, (uint32_t)trailer);
    return trailer <= UINT32_MAX || too_large(writer);
}

bool tl_write_gcdump(tl_output *out, const tl_heap *heap) {
    dump_writer writer = {.scratch = tl_arena_new(out->arena->diag), .out = out, .heap = heap};
    size_t cut = 0;
    TL_EACH(const tl_large_header, header, &heap->large_headers) cut += header->size > INT32_MAX;
    if (cut) TL_WARN(writer.scratch.diag, gcdump_size_cut, cut, heap->snapshot.name);
    if (gather_roots(&writer) && encode_nodes(&writer)) {
        uint64_t start = tl_output_size(out);
        put_string(out, TL_GCDUMP_MAGIC);
        begin_object(out, "GCHeapDump", TL_GCDUMP_VERSION, OLDEST_READER);
        put_graph(&writer);
        put_details(&writer);
        put_ending(&writer, start);
    }
    tl_arena_free(&writer.scratch);
    return tl_ok(out->arena->diag);
}
