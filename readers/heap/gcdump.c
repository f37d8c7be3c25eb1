#include "readers/heap/gcdump.h"

#include "base/intern.h"
#include "base/prefault.h"
#include "base/text.h"
#include "base/units.h"
#include "model/gcdump_format.h"
#include "readers/heap/gcdump_graph.h"

#include <inttypes.h>

#define UNNAMED_PREFIX "[unnamed "

enum {
    LONGEST_STRING = 16 << 20,
    DOTNET_GCDUMP_NODE_LIMIT = 10 * 1000 * 1000,
    MOST_REGION_BYTES = 256 << 20,
    MOST_MULTIPLIER = 1 << 30,
};

// Failures stick, as in a cursor: after one, everything reads as zero.
typedef struct {
    tl_arena *arena, scratch;
    tl_stream *stream;
    tl_snapshot *snapshot;
    tl_heap *heap;
    bool keep_addresses;
    bool is_cut, is_damaged;
    tl_text text;
    tl_intern_table module_paths;
    TL_ARRAY(int32_t) default_sizes;
    tl_gcdump_nodes nodes;
} dump_reader;

typedef struct {
    int32_t version, oldest_reader;
} object_type;

static bool is_fine(const dump_reader *reader) {
    return !reader->is_cut && !reader->is_damaged && tl_ok(reader->arena->diag);
}

static void read_into(dump_reader *reader, void *to, uint64_t size) {
    if (is_fine(reader) && tl_stream_read(reader->stream, to, size) != size) reader->is_cut = true;
}

#define DEFINE_READ(name, type)                                                                              \
    static type read_##name(dump_reader *reader) {                                                           \
        type value = 0;                                                                                      \
        read_into(reader, &value, sizeof value);                                                             \
        return is_fine(reader) ? value : 0;                                                                  \
    }
DEFINE_READ(u8, uint8_t)
DEFINE_READ(i32, int32_t)
DEFINE_READ(i64, int64_t)
DEFINE_READ(f32, float)

static void require(dump_reader *reader, bool condition) {
    if (is_fine(reader) && !condition) reader->is_damaged = true;
}

static uint32_t read_count(dump_reader *reader) {
    int32_t count = read_i32(reader);
    require(reader, count >= 0);
    return (uint32_t)TL_MAX(count, 0);
}

// The length counts UTF-16 units, and each is encoded by itself. Valid until the next string is read.
static const char *read_string(dump_reader *reader) {
    int32_t units = read_i32(reader);
    require(reader, units >= -1 && units <= LONGEST_STRING);
    reader->text.count = 0;
    if (units <= 0 || !is_fine(reader)) return "";
    size_t available = tl_stream_fill(reader->stream, 3 * (size_t)units);
    reader->is_cut = available < (size_t)units;
    if (reader->is_cut) return "";
    tl_cursor cursor = tl_cursor_of(reader->stream->at, available);
    uint16_t *utf16 = tl_block_resize(&reader->scratch, NULL, (size_t)units, sizeof *utf16);
    if (!utf16) return "";
    for (int32_t i = 0; i < units; i++) {
        unsigned unit = tl_read_u8(&cursor), more = (unit >= 0xc0) + (unsigned)(unit >= 0xe0);
        if (more) unit &= 0x3fU >> more;
        for (; more; more--) unit = unit << 6 | (tl_read_u8(&cursor) & 0x3fU);
        utf16[i] = (uint16_t)unit;
    }
    reader->stream->at = cursor.at;
    reader->is_cut = cursor.failed;
    tl_text_add_utf16(&reader->scratch, &reader->text, (tl_bytes){(const uint8_t *)utf16, 2 * (size_t)units});
    tl_block_free(&reader->scratch, utf16);
    return is_fine(reader) ? tl_text_string(&reader->text) : "";
}

// False for a null object. A type that was given before leaves `type` as it was then.
static bool begin_object(dump_reader *reader, const char *name, object_type *type) {
    uint8_t tag = read_u8(reader);
    if (tag == TL_GCDUMP_REFERENCE) read_i32(reader);
    if (tag == TL_GCDUMP_NULL || tag == TL_GCDUMP_REFERENCE) return false;
    require(reader, tag == TL_GCDUMP_BEGIN);
    tag = read_u8(reader);
    if (tag == TL_GCDUMP_REFERENCE) {
        read_i32(reader);
        return is_fine(reader);
    }
    require(reader, tag == TL_GCDUMP_BEGIN && read_u8(reader) == TL_GCDUMP_NULL);
    type->version = read_i32(reader);
    type->oldest_reader = read_i32(reader);
    require(reader, tl_ends_with(read_string(reader), name));
    require(reader, read_u8(reader) == TL_GCDUMP_END);
    return is_fine(reader);
}

// Skips the optional fields and the end of an object.
static void end_object(dump_reader *reader) {
    for (uint8_t tag; (tag = read_u8(reader)) != TL_GCDUMP_END && is_fine(reader);) {
        if (tag == TL_GCDUMP_STRING)
            read_string(reader);
        else if (tag >= TL_GCDUMP_BYTE && tag <= TL_GCDUMP_INT64)
            read_into(reader, NULL, 1U << (tag - TL_GCDUMP_BYTE));
        else
            require(reader, false);
    }
}

static size_t length_without_suffixes(const char *name) {
    static const char *const suffixes[] = {" (Bytes > ", " (Ptrs,", " (NoPtrs,"};
    size_t length = strlen(name);
    for (size_t i = 0; i < TL_COUNT_OF(suffixes) && tl_ends_with(name, ")"); i++) {
        const char *found = strstr(name, suffixes[i]);
        if (found) length = TL_MIN(length, (size_t)(found - name));
    }
    return length;
}

static uint32_t module_number(dump_reader *reader, const char *path) {
    tl_heap *heap = reader->heap;
    uint32_t number = path[0] ? tl_intern_string(&reader->scratch, &reader->module_paths, path) : TL_NONE;
    if (number != heap->modules.count) return number;
    tl_module module = {
        .path = tl_copy_string(heap->arena, path), .name = tl_module_name(heap->arena, path), .pdb_path = ""};
    return TL_PUSH(heap->arena, &heap->modules, module) ? number : TL_NONE;
}

// The tools write a type's address where the runtime gave them no name.
static bool is_stand_in(const char *name) {
    return tl_starts_with(name, "UNKNOWN 0x") || tl_starts_with(name, "Type(0x") ||
           tl_starts_with(name, UNNAMED_PREFIX);
}

// Types without any name, as NativeAOT's, are told apart by their place in the table.
static const char *copy_type_name(tl_arena *arena, const char *name, uint64_t index) {
    size_t length = length_without_suffixes(name);
    return length ? tl_copy(arena, name, length) : tl_format(arena, UNNAMED_PREFIX "%" PRIu64 "]", index);
}

static void read_types(dump_reader *reader) {
    tl_heap *heap = reader->heap;
    reader->snapshot->stored_types = read_count(reader);
    for (uint64_t i = 0; i < reader->snapshot->stored_types && is_fine(reader); i++) {
        const char *name = read_string(reader);
        if (heap) name = copy_type_name(heap->arena, name, i);
        int32_t default_size = read_i32(reader);
        const char *module = read_string(reader);
        if (!heap || !is_fine(reader)) continue;
        tl_reported_type type = {.name = name, .module = module_number(reader, module), .multiplier = 1};
        type.is_array = tl_ends_with(name, "[]") || tl_ends_with(name, ",]") || tl_ends_with(name, ",>");
        type.is_unnamed = is_stand_in(name);
        (void)(TL_PUSH(heap->arena, &heap->reported, type) &&
               TL_PUSH(&reader->scratch, &reader->default_sizes, default_size));
    }
}

// Memory follows the bytes that arrive, not the size that is claimed. A scan skips them.
static void *read_table(dump_reader *reader, tl_arena *arena, uint64_t size) {
    if (!reader->heap) {
        read_into(reader, NULL, size);
        return NULL;
    }
    uint8_t *bytes = TL_BLOCK(arena, uint8_t, TL_GCDUMP_BLOB_PADDING);
    uint64_t known_to_come = reader->stream->position ? reader->stream->position->total : 0;
    for (uint64_t done = 0; done < size && is_fine(reader);) {
        uint64_t part = TL_MIN(size - done, 7 * done + known_to_come + (1U << 20));
        if (!(bytes = tl_block_resize(arena, bytes, done + part + TL_GCDUMP_BLOB_PADDING, 1))) return NULL;
        tl_prefault prefault = {.arrays = {bytes + done}, .size = part};
        tl_prefault_start(&prefault, arena->diag);
        read_into(reader, bytes + done, part);
        tl_prefault_finish(&prefault);
        memset(bytes + (done += part), 0, TL_GCDUMP_BLOB_PADDING);
    }
    return bytes;
}

// Only .NET Native has these: types whose names are in a PDB.
static void skip_deferred_types(dump_reader *reader) {
    object_type type = {0};
    read_i32(reader);
    for (uint32_t count = read_count(reader); count && is_fine(reader); count--) {
        read_i32(reader);
        if (begin_object(reader, "Module", &type)) {
            read_string(reader);
            read_into(reader, NULL, 20); // The base, size and time.
            read_string(reader);
            read_into(reader, NULL, 20); // The PDB's GUID and age.
            end_object(reader);
        }
        read_string(reader);
    }
    require(reader, read_u8(reader) == TL_GCDUMP_END);
}

// A bit for each of 64 addresses that is 0. Hardly any is, which is quick to see.
static uint64_t find_addressless(const uint64_t *addresses) {
    uint32_t suspects = 0;
    uint64_t bits = 0;
    for (size_t i = 0; i < 64; i++) suspects += (uint32_t)addresses[i] == 0;
    for (size_t i = 0; suspects && i < 64; i++) bits |= (uint64_t)!addresses[i] << i;
    return bits;
}

static void read_addresses(dump_reader *reader) {
    tl_heap *heap = reader->heap;
    uint32_t stored = read_count(reader), count = heap ? TL_MIN(stored, reader->nodes.node_count) : 0;
    if (heap && is_fine(reader)) {
        size_t words = tl_bit_words(reader->nodes.node_count);
        uint64_t *addressless = reader->nodes.pseudo.bits =
            tl_new_bits(&reader->scratch, reader->nodes.node_count);
        if (reader->keep_addresses)
            heap->addresses = TL_BLOCK(heap->arena, uint64_t, reader->nodes.node_count);
        for (size_t word = 0; word < words && is_fine(reader); word++) {
            uint64_t batch[64];
            size_t first = word * 64, size = first < count ? TL_MIN(count - first, 64) * sizeof *batch : 0;
            read_into(reader, batch, size);
            if (!is_fine(reader)) return;
            memset((uint8_t *)batch + size, 0, sizeof batch - size);
            addressless[word] = find_addressless(batch);
            if (heap->addresses && size) memcpy(heap->addresses + first, batch, size);
        }
    }
    read_into(reader, NULL, (uint64_t)(stored - count) * sizeof(uint64_t));
}

static void read_graph(dump_reader *reader) {
    tl_gcdump_nodes *nodes = &reader->nodes;
    object_type type = {0};
    require(reader, begin_object(reader, "MemoryGraph", &type));
    reader->snapshot->bytes = read_i64(reader);
    nodes->root = read_count(reader);
    read_types(reader);
    reader->snapshot->stored_nodes = nodes->node_count = read_count(reader);
    require(reader, nodes->root < nodes->node_count);
    tl_arena tables = tl_arena_new(reader->arena->diag);
    nodes->offsets = read_table(reader, &tables, (uint64_t)nodes->node_count * sizeof(uint32_t));
    nodes->blob.size = read_count(reader);
    nodes->blob.data = read_table(reader, &tables, nodes->blob.size);
    nodes->type_count = (uint32_t)reader->default_sizes.count;
    nodes->default_sizes = reader->default_sizes.items;
    if (type.oldest_reader >= 1) skip_deferred_types(reader);
    read_addresses(reader);
    if (reader->heap && is_fine(reader) && tl_build_gcdump_graph(nodes, reader->heap, reader->snapshot))
        require(reader, !nodes->is_damaged);
    tl_arena_free(&tables);
}

static void skip_segments(dump_reader *reader) {
    object_type info = {0}, segment = {0};
    if (!begin_object(reader, "DotNetHeapInfo", &info)) return;
    read_i64(reader);
    for (uint32_t count = read_count(reader); count && is_fine(reader); count--) {
        if (!begin_object(reader, "GCHeapDumpSegment", &segment)) continue;
        read_into(reader, NULL, (segment.version >= 1 ? 7 : 6) * sizeof(uint64_t));
        end_object(reader);
    }
    end_object(reader);
}

static void read_multipliers(dump_reader *reader, float average) {
    tl_heap *heap = reader->heap;
    uint32_t count = read_count(reader);
    for (size_t i = 0; is_fine(reader) && i < (count || !heap ? count : heap->reported.count); i++) {
        float multiplier = count ? read_f32(reader) : average;
        // A type of which nothing was kept has 0 or NaN.
        if (!(multiplier > 0 && multiplier <= (float)MOST_MULTIPLIER) || multiplier == 1) continue;
        reader->snapshot->estimated = true;
        if (heap && i < heap->reported.count) heap->reported.items[i].multiplier = multiplier;
    }
}

// Only the log says that PerfView gave up, or that the walk behind one of our own files was incomplete.
static const char *loss_in_log(tl_arena *arena, const char *log) {
    if (tl_starts_with(log, TL_GCDUMP_INCOMPLETE))
        return tl_copy_string(arena, log + strlen(TL_GCDUMP_INCOMPLETE));
    if (strstr(log, "Truncating heap dump.")) return "PerfView stopped at its limit on nodes";
    return strstr(log, "[ERROR while processing roots") ? "PerfView could not read all its roots" : NULL;
}

static void read_details(dump_reader *reader) {
    tl_snapshot *snapshot = reader->snapshot;
    object_type type = {0};
    end_object(reader);
    snapshot->pointer_size = read_u8(reader) || !is_fine(reader) ? 8 : 4;
    float average_multiplier = read_f32(reader);
    read_f32(reader);
    if (begin_object(reader, "JSHeapInfo", &type)) end_object(reader);
    skip_segments(reader);
    snapshot->loss = loss_in_log(reader->arena, read_string(reader));
    int64_t ticks = read_i64(reader);
    if (ticks > TL_GCDUMP_UNIX_EPOCH && ticks - TL_GCDUMP_UNIX_EPOCH < INT64_MAX / TL_GCDUMP_NS_PER_TICK)
        snapshot->unix_ns = (ticks - TL_GCDUMP_UNIX_EPOCH) * TL_GCDUMP_NS_PER_TICK;
    read_string(reader); // The machine.
    read_string(reader); // The process.
    snapshot->process_id = (uint32_t)read_i32(reader);
    read_into(reader, NULL, 2 * sizeof(int64_t)); // Committed and resident memory.
    read_multipliers(reader, average_multiplier);
}

// The tool's name follows a region whose end only the table at the end of the file knows.
static void read_tool(dump_reader *reader) {
    tl_stream *stream = reader->stream;
    uint8_t tag = read_u8(reader);
    if (tag == TL_GCDUMP_REGION) {
        uint64_t reference = read_count(reader), here = tl_stream_offset(stream);
        size_t size = tl_stream_fill(stream, MOST_REGION_BYTES);
        if (!is_fine(reader) || size < 2 * sizeof(uint32_t)) return;
        uint64_t entry =
            tl_load_u32(stream->at + size - 2 * sizeof(uint32_t)) + (reference + 1) * sizeof(uint32_t);
        if (entry < here || entry - here > size - sizeof(uint32_t)) return;
        uint64_t end = tl_load_u32(stream->at + (entry - here));
        if (end < here || end - here > size) return;
        stream->at += end - here;
        tag = read_u8(reader);
    }
    const char *tool = tag == TL_GCDUMP_STRING ? tl_copy_string(reader->arena, read_string(reader)) : NULL;
    if (tool) reader->snapshot->tool = tool;
}

static void total_estimates(dump_reader *reader) {
    tl_heap *heap = reader->heap;
    double objects = 0, bytes = 0;
    for (uint32_t i = 0; i < heap->object_count; i++) {
        double multiplier = heap->reported.items[tl_object_reported(heap, i)].multiplier;
        objects += multiplier;
        bytes += multiplier * (double)tl_object_size(heap, i);
    }
    require(reader, bytes <= (double)TL_MOST_HEAP_BYTES);
    if (!is_fine(reader)) return;
    reader->snapshot->objects = tl_rounded(objects);
    reader->snapshot->bytes = tl_rounded(bytes);
}

// dotnet-gcdump stops there and still succeeds. What it had seen referred to, but not reached, stays
// undefined. Unlike PerfView, it gives no time.
static void check_node_limit(dump_reader *reader) {
    tl_snapshot *snapshot = reader->snapshot;
    if (!reader->heap || snapshot->stored_nodes < DOTNET_GCDUMP_NODE_LIMIT || snapshot->unix_ns ||
        tl_starts_with(snapshot->tool, TL_GCDUMP_OWN_TOOL))
        return;
    TL_WARN(reader->arena->diag, gcdump_node_limit, reader->stream->name, snapshot->stored_nodes);
    if (reader->nodes.undefined_nodes > 1) snapshot->loss = "it was cut at ten million nodes";
}

static void check_type_names(const dump_reader *reader) {
    TL_EACH(const tl_reported_type, type, &reader->heap->reported) {
        if (!type->has_instances || !type->is_unnamed) continue;
        TL_WARN(reader->arena->diag, gcdump_unnamed_types, reader->stream->name, type->name);
        return;
    }
}

static const char *describe_problem(const dump_reader *reader) {
    return tl_format(reader->arena, "is %s byte %s", reader->is_cut ? "cut off at" : "damaged before",
                     tl_show_count((int64_t)tl_stream_offset(reader->stream)).text);
}

static const char *read_dump(dump_reader *reader) {
    tl_snapshot *snapshot = reader->snapshot;
    object_type type = {0};
    require(reader,
            strcmp(read_string(reader), TL_GCDUMP_MAGIC) == 0 && begin_object(reader, "GCHeapDump", &type));
    if (is_fine(reader) &&
        (type.version < TL_GCDUMP_OLDEST_VERSION || type.oldest_reader > TL_GCDUMP_VERSION))
        TL_FAIL(reader->arena->diag, gcdump_version, reader->stream->name, type.version);
    snapshot->format_version = (uint32_t)type.version;
    read_graph(reader);
    if (!is_fine(reader)) return describe_problem(reader);
    read_details(reader);
    read_tool(reader);
    if (!is_fine(reader)) {
        uint64_t offset = tl_stream_offset(reader->stream);
        if (reader->is_cut)
            TL_DAMAGE(reader->arena->diag, gcdump_end_cut_off, reader->stream->name, offset);
        else
            TL_DAMAGE(reader->arena->diag, gcdump_end_damaged, reader->stream->name, offset);
        reader->is_cut = reader->is_damaged = false;
    }
    if (reader->heap && snapshot->estimated) total_estimates(reader);
    if (reader->heap) check_type_names(reader);
    check_node_limit(reader);
    // PerfView writes the wall clock, and tracelift writes UTC.
    snapshot->has_local_time = !tl_starts_with(snapshot->tool, TL_GCDUMP_OWN_TOOL);
    snapshot->complete = !snapshot->loss;
    return is_fine(reader) ? NULL : describe_problem(reader);
}

bool tl_read_gcdump(tl_arena *arena, tl_stream *stream, bool keep_addresses, tl_snapshot *snapshot,
                    tl_heap *heap, const char **problem) {
    *snapshot = (tl_snapshot){.name = snapshot->name, .format = "gcdump", .tool = ""};
    dump_reader reader = {.arena = arena,
                          .scratch = tl_arena_new(arena->diag),
                          .stream = stream,
                          .snapshot = snapshot,
                          .heap = heap,
                          .keep_addresses = keep_addresses};
    *problem = read_dump(&reader);
    tl_arena_free(&reader.scratch);
    return tl_ok(arena->diag);
}
