#include "recorder/kernel/sample_file.h"

#include "base/units.h"
#include "model/frame_marks.h"
#include "model/profile.h"
#include "readers/nettrace/records.h"
#include "readers/nettrace/v6/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    FULL_BLOCK = 100 << 10,
    MOST_STACK_BYTES = 480 << 10, // Between sequence points; the recorder holds them until then.
    LONGEST_TEXT = 8000,
    TYPE_ARRAY = 19,
    TYPE_VARUINT = 21,
    TYPE_UTF8 = 23,
    RECORDER_THREAD = 1, // The index of the thread that numbers all events.
    MARKS_MAPPING = INT32_MAX,
};

typedef enum {
    CPU_ID = 1,
    PROCESS_ID,
    MAPPING_ID,
    SYMBOL_ID,
    MAPPING_METADATA_ID,
    OFF_CPU_ID
} metadata_id;

// In the order of their ids. A field with a $ is text, and any other a varint.
static const struct {
    const char *provider, *name;
    unsigned id;
    const char *fields[7];
} event_types[] = {
    {"Universal.Events", "cpu", CPU_ID, {"Value"}},
    {"Universal.System", "ExistingProcess", TL_EXISTING_PROCESS, {"NamespaceId", "$Name", "$NamespaceName"}},
    {"Universal.System",
     "ProcessMapping",
     TL_PROCESS_MAPPING,
     {"Id", "StartAddress", "EndAddress", "FileOffset", "$FileName", "MetadataId"}},
    {"Universal.System",
     "ProcessSymbol",
     TL_PROCESS_SYMBOL,
     {"Id", "MappingId", "StartAddress", "EndAddress", "$Name"}},
    {"Universal.System",
     "ProcessMappingMetadata",
     TL_PROCESS_MAPPING_METADATA,
     {"Id", "$SymbolMetadata", "$VersionMetadata"}},
    {TL_THREADS_PROVIDER, "OffCpu", TL_OFF_CPU_EVENT, {"Kind", "DurationNs", "EndedNsAgo"}},
};

static void put(tl_sample_file *file, tl_byte_array *to, const void *bytes, size_t size) {
    if (!size || !TL_RESERVE(file->arena, to, size)) return;
    memcpy(to->items + to->count, bytes, size);
    to->count += size;
}

static void put_fixed(tl_sample_file *file, tl_byte_array *to, uint64_t number, size_t size) {
    put(file, to, &number, size);
}

static void put_varint(tl_sample_file *file, tl_byte_array *to, uint64_t number) {
    for (; number >= 0x80; number >>= 7) put_fixed(file, to, number | 0x80, 1);
    put_fixed(file, to, number, 1);
}

static void put_string(tl_sample_file *file, tl_byte_array *to, const char *text) {
    put_varint(file, to, strlen(text));
    put(file, to, text, strlen(text));
}

static void put_row(tl_sample_file *file, tl_byte_array *to, const void *bytes, size_t size) {
    put_fixed(file, to, size, sizeof(uint16_t));
    put(file, to, bytes, size);
}

static void put_numbers(tl_sample_file *file, tl_byte_array *to, const uint64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) put_varint(file, to, numbers[i]);
}
#define PUT_NUMBERS(file, to, ...)                                                                           \
    put_numbers(file, to, (const uint64_t[]){__VA_ARGS__}, TL_COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

static void put_text_field(tl_sample_file *file, const char *text) {
    put_row(file, &file->payload, text, strnlen(text, LONGEST_TEXT));
}

// The block is `payload` and then `rest`, which are both emptied.
static void write_block(tl_sample_file *file, tl_block_kind kind, tl_byte_array *rest) {
    uint32_t header = (uint32_t)kind << TL_BLOCK_KIND_SHIFT | (uint32_t)(file->payload.count + rest->count);
    tl_write(file->out, &header, sizeof header);
    tl_write(file->out, file->payload.items, file->payload.count);
    tl_write(file->out, rest->items, rest->count);
    file->payload.count = rest->count = 0;
}

static void put_setting(tl_sample_file *file, const char *key, int64_t value) {
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, value);
    put_string(file, &file->payload, key);
    put_string(file, &file->payload, text);
}

static void write_trace_block(tl_sample_file *file, tl_sample_file_header header) {
    struct timespec now;
    struct tm date = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    gmtime_r(&now.tv_sec, &date);
    const int parts[] = {
        date.tm_year + 1900, date.tm_mon + 1, date.tm_wday, date.tm_mday,
        date.tm_hour,        date.tm_min,     date.tm_sec,  (int)(now.tv_nsec / TL_NS_PER_MS)};
    for (size_t i = 0; i < TL_COUNT_OF(parts); i++)
        put_fixed(file, &file->payload, (uint64_t)parts[i], sizeof(uint16_t));
    put_fixed(file, &file->payload, (uint64_t)header.start, sizeof(uint64_t));
    put_fixed(file, &file->payload, TL_NS_PER_SECOND, sizeof(uint64_t));
    put_fixed(file, &file->payload, sizeof(uint64_t), sizeof(uint32_t)); // The size of a pointer.
    put_fixed(file, &file->payload, 4, sizeof(uint32_t));
    put_setting(file, "ProcessId", header.process_id);
    put_setting(file, "HardwareThreadCount", header.cpu_count);
    put_setting(file, "ExpectedCPUSamplingRate", header.period);
    put_setting(file, "SystemPageSize", sysconf(_SC_PAGESIZE));
    write_block(file, TL_TRACE_BLOCK, &file->events);
}

static void write_metadata_block(tl_sample_file *file) {
    tl_byte_array *row = &file->payload, *rows = &file->events;
    put_row(file, rows, NULL, 0); // The block's header.
    for (size_t i = 0; i < TL_COUNT_OF(event_types); i++) {
        size_t count = 0;
        while (event_types[i].fields[count]) count++;
        put_varint(file, row, i + 1);
        put_string(file, row, event_types[i].provider);
        put_varint(file, row, event_types[i].id);
        put_string(file, row, event_types[i].name);
        put_fixed(file, row, count, sizeof(uint16_t));
        for (const char *const *field = event_types[i].fields; *field; field++) {
            bool is_text = **field == '$';
            put_fixed(file, row, strlen(*field) + 2, sizeof(uint16_t));
            put_string(file, row, *field + is_text);
            put_fixed(file, row, is_text ? TYPE_UTF8 << 8 | TYPE_ARRAY : TYPE_VARUINT, 1U + is_text);
        }
        put_row(file, row, NULL, 0); // No optional metadata.
        put_row(file, rows, row->items, row->count);
        row->count = 0;
    }
    write_block(file, TL_METADATA_BLOCK, rows);
}

// The event's contents are `payload`, which is emptied.
static void add_event(tl_sample_file *file, metadata_id type, uint32_t thread, uint32_t cpu, uint32_t stack) {
    const unsigned flags = TL_HAS_METADATA_ID | TL_HAS_CAPTURE_THREAD | TL_HAS_THREAD | TL_HAS_STACK |
                           TL_IS_SORTED | TL_HAS_SIZE;
    if (!file->events.count) {
        file->first_time = file->time;
        file->written_time = file->written_number = 0;
    }
    put_fixed(file, &file->events, flags, 1);
    PUT_NUMBERS(file, &file->events, type, file->sequence_number - file->written_number, RECORDER_THREAD, cpu,
                thread, stack, (uint64_t)(file->time - file->written_time), file->payload.count);
    put(file, &file->events, file->payload.items, file->payload.count);
    file->payload.count = 0;
    file->written_time = file->time;
    file->written_number = ++file->sequence_number;
}

static void add_system_event(tl_sample_file *file, metadata_id type) {
    add_event(file, type, RECORDER_THREAD, 0, 0);
}

static void write_marks(tl_sample_file *file, bool samples_kernel) {
    static const char *const names[] = {TL_CUT_FRAME, TL_MISSING_FRAME, TL_FRAME_POINTER_MARK, TL_HOST_FRAME,
                                        TL_KERNEL_FRAME};
    uint64_t start = TL_CUT_MARK - TL_MARK_SIZE / 2;
    tl_code_mapping mapping = {.start = start,
                               .end = start + TL_COUNT_OF(names) * TL_MARK_SIZE,
                               .id = MARKS_MAPPING,
                               .path = TL_MARKS_MODULE};
    tl_write_mapping(file, &mapping, NULL);
    for (size_t i = 0; i < TL_COUNT_OF(names) - !samples_kernel; i++)
        tl_write_symbol(file, MARKS_MAPPING, start + i * TL_MARK_SIZE, TL_MARK_SIZE, names[i]);
}

void tl_begin_sample_file(tl_arena *arena, tl_output *out, tl_sample_file_header header,
                          tl_sample_file *file) {
    const uint32_t version[] = {0, TL_NETTRACE_VERSION, 0};
    *file = (tl_sample_file){.arena = arena,
                             .out = out,
                             .process_id = header.process_id,
                             .stack_arena = tl_arena_new(arena->diag),
                             .time = header.start};
    tl_write_string(out, "Nettrace");
    tl_write(out, version, sizeof version);
    write_trace_block(file, header);
    write_metadata_block(file);
    tl_write_thread(file, 0, header.thread_name);
    put_varint(file, &file->payload, header.process_id);
    put_text_field(file, header.process_name);
    put_text_field(file, "");
    add_system_event(file, PROCESS_ID);
    write_marks(file, header.samples_kernel);
    tl_flush_sample_file(file);
}

uint32_t tl_write_thread(tl_sample_file *file, uint32_t id, const char *name) {
    uint32_t index = ++file->thread_count;
    PUT_NUMBERS(file, &file->payload, index, TL_THREAD_PROCESS_ID, file->process_id, TL_THREAD_ID, id,
                TL_THREAD_NAME);
    put_string(file, &file->payload, name);
    put_row(file, &file->threads, file->payload.items, file->payload.count);
    file->payload.count = 0;
    return index;
}

void tl_write_mapping(tl_sample_file *file, const tl_code_mapping *mapping, const tl_native_place *native) {
    if (native) {
        char json[2 * TL_BUILD_ID_TEXT_SIZE];
        snprintf(json, sizeof json,
                 "{\"type\":\"ELF\",\"build_id\":\"%s\",\"p_vaddr\":\"0x%" PRIx64
                 "\",\"p_offset\":\"0x%" PRIx64 "\"}",
                 native->build_id, native->segment.address, native->segment.offset);
        put_varint(file, &file->payload, mapping->id);
        put_text_field(file, json);
        put_text_field(file, "");
        add_system_event(file, MAPPING_METADATA_ID);
    }
    PUT_NUMBERS(file, &file->payload, mapping->id, mapping->start, mapping->end, mapping->offset);
    put_text_field(file, mapping->path);
    put_varint(file, &file->payload, native ? mapping->id : 0);
    add_system_event(file, MAPPING_ID);
}

void tl_write_symbol(tl_sample_file *file, uint32_t mapping_id, uint64_t start, uint64_t size,
                     const char *name) {
    uint32_t id = ++file->symbol_count;
    PUT_NUMBERS(file, &file->payload, id, mapping_id, start, start + size);
    put_text_field(file, name);
    add_system_event(file, SYMBOL_ID);
}

// Returns the stack's id.
static uint32_t add_stack(tl_sample_file *file, const uint64_t *frames, size_t depth) {
    size_t size = depth * sizeof *frames, known = file->stack_ids.entries.count;
    uint32_t index = tl_intern(&file->stack_arena, &file->stack_ids, frames, size);
    if (index == known) {
        put_fixed(file, &file->stacks, size, sizeof(uint32_t));
        put(file, &file->stacks, frames, size);
        file->stack_bytes += size;
    }
    return index + 1;
}

static void flush_if_full(tl_sample_file *file) {
    if (file->stacks.count + file->events.count + file->threads.count > FULL_BLOCK)
        tl_flush_sample_file(file);
}

void tl_write_sample(tl_sample_file *file, uint32_t thread, uint32_t cpu, uint32_t periods,
                     const tl_unwound_stack *stack) {
    put_varint(file, &file->payload, periods);
    add_event(file, CPU_ID, thread, cpu, add_stack(file, stack->frames, stack->depth));
    flush_if_full(file);
}

// Events are in time order, so one that comes late says by how much.
void tl_write_off_cpu(tl_sample_file *file, uint32_t thread, tl_off_cpu_kind kind, tl_time_span span,
                      const tl_u64_array *frames) {
    tl_advance_sample_file(file, span.end);
    PUT_NUMBERS(file, &file->payload, kind, (uint64_t)(span.end - span.start),
                (uint64_t)(file->time - span.end));
    add_event(file, OFF_CPU_ID, thread, 0, frames->count ? add_stack(file, frames->items, frames->count) : 0);
    flush_if_full(file);
}

void tl_advance_sample_file(tl_sample_file *file, int64_t time) {
    file->time = TL_MAX(file->time, time);
}

void tl_note_lost_samples(tl_sample_file *file, uint64_t count) {
    file->sequence_number += (uint32_t)count;
}

static void write_sequence_point(tl_sample_file *file) {
    put_fixed(file, &file->payload, (uint64_t)file->time, sizeof(uint64_t));
    put_fixed(file, &file->payload, 0, sizeof(uint32_t)); // Threads and metadata stay.
    put_fixed(file, &file->payload, 1, sizeof(uint32_t));
    PUT_NUMBERS(file, &file->payload, RECORDER_THREAD, file->sequence_number);
    write_block(file, TL_SEQUENCE_POINT_BLOCK, &file->events);
    tl_arena_free(&file->stack_arena);
    file->stack_ids = (tl_intern_table){0};
    file->stacks_written = file->stack_bytes = 0;
}

void tl_flush_sample_file(tl_sample_file *file) {
    if (file->threads.count) write_block(file, TL_THREAD_BLOCK, &file->threads);
    if (file->stacks.count) {
        put_fixed(file, &file->payload, file->stacks_written + 1, sizeof(uint32_t));
        put_fixed(file, &file->payload, file->stack_ids.entries.count - file->stacks_written,
                  sizeof(uint32_t));
        write_block(file, TL_STACK_BLOCK, &file->stacks);
        file->stacks_written = file->stack_ids.entries.count;
    }
    if (file->events.count) {
        put_fixed(file, &file->payload, TL_EVENT_BLOCK_HEADER_SIZE, sizeof(uint16_t));
        put_fixed(file, &file->payload, 1, sizeof(uint16_t)); // Compressed.
        put_fixed(file, &file->payload, (uint64_t)file->first_time, sizeof(uint64_t));
        put_fixed(file, &file->payload, (uint64_t)file->time, sizeof(uint64_t));
        write_block(file, TL_EVENT_BLOCK, &file->events);
    }
    if (file->stack_bytes > MOST_STACK_BYTES) write_sequence_point(file);
    tl_output_flush(file->out);
}

void tl_end_sample_file(tl_sample_file *file, int64_t time) {
    tl_flush_sample_file(file);
    tl_advance_sample_file(file, time);
    write_sequence_point(file);
    write_block(file, TL_END_BLOCK, &file->events);
}
