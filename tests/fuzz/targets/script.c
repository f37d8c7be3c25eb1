#include "tests/fuzz/targets/script.h"

#include "base/units.h"
#include "tests/fuzz/targets/harness.h"

#define SEPARATOR "\xee\x1e\xee\x1f"
#define START_TICKS INT64_C(1000000000000)

enum {
    SEPARATOR_SIZE = sizeof SEPARATOR - 1,
    ALL_HEADER_FIELDS = 0x8f,
    MOST_SHIFT = 47
};

typedef struct {
    tl_output *out;
    size_t pointer_size;
    uint64_t time;
    uint32_t events, stacks, sequence_numbers[UINT8_MAX + 1];
    script_event previous;
} trace_writer;

tl_output *gather(tl_arena *arena, tl_byte_array *bytes) {
    tl_output *out = tl_output_to_memory(arena, bytes);
    fuzz_require(out, "memory");
    return out;
}

tl_bytes gathered(tl_output *out, const tl_byte_array *bytes) {
    fuzz_require(tl_output_close(out), "memory");
    return (tl_bytes){bytes->items, bytes->count};
}

void put_utf16(tl_output *out, const char *ascii) {
    do put_number(out, (uint8_t)*ascii, 2);
    while (*ascii++);
}

void script_add(tl_output *script, script_event event) {
    unsigned shift = 0;
    for (; event.delay_ns > INT16_MAX || event.delay_ns < INT16_MIN; shift++) event.delay_ns /= 2;
    tl_write_string(script, SEPARATOR);
    put_number(script, event.provider, 1);
    put_number(script, event.id, 2);
    put_number(script, event.version, 1);
    put_number(script, event.thread, 1);
    put_number(script, (uint64_t)event.delay_ns, 2);
    put_number(script, shift, 1);
    put_number(script, event.depth, 1);
    tl_write(script, event.stack, event.depth * sizeof *event.stack);
    if (event.provider == TL_PROVIDER_OTHER) {
        put_number(script, event.fields.size, 2);
        tl_write(script, event.fields.data, event.fields.size);
    }
    tl_write(script, event.payload.data, event.payload.size);
}

static void begin_object(tl_output *out, const char *name, uint32_t version) {
    tl_write_string(out, "\5\5\1");
    put_number(out, version, 4);
    put_number(out, version, 4);
    put_number(out, strlen(name), 4);
    tl_write_string(out, name);
    tl_write_char(out, '\6');
}

static void begin_block(tl_output *out, const char *name, size_t size) {
    begin_object(out, name, 2);
    put_number(out, size, 4);
    put_number(out, 0, -tl_output_size(out) % 4);
}

// A block of one record with a compressed header, up to its payload.
static void begin_record(trace_writer *writer, const char *block, const uint64_t numbers[8]) {
    uint8_t header[8 * 10];
    size_t size = 0;
    for (size_t i = 0; i < 8; i++) {
        uint64_t rest = numbers[i];
        for (; rest > INT8_MAX; rest >>= 7) header[size++] = (uint8_t)(rest | 0x80);
        header[size++] = (uint8_t)rest;
    }
    begin_block(writer->out, block, 21 + size + numbers[7]);
    put_number(writer->out, 20 | 1 << 16, 4);
    put_number(writer->out, writer->time, 8);
    put_number(writer->out, writer->time, 8);
    put_number(writer->out, ALL_HEADER_FIELDS, 1);
    tl_write(writer->out, header, size);
}

static void write_metadata(trace_writer *writer, const script_event *event) {
    static const char *const providers[] = {
        [TL_PROVIDER_OTHER] = "Custom",
        [TL_PROVIDER_RUNTIME] = "Microsoft-Windows-DotNETRuntime",
        [TL_PROVIDER_RUNDOWN] = "Microsoft-Windows-DotNETRuntimeRundown",
        [TL_PROVIDER_SAMPLER] = "Microsoft-DotNETCore-SampleProfiler",
        [TL_PROVIDER_EVENTPIPE] = "Microsoft-DotNETCore-EventPipe",
    };
    const char *provider = providers[event->provider];
    tl_bytes fields = event->fields.size ? event->fields : (tl_bytes){(const uint8_t *)"\0\0\0", 4};
    begin_record(writer, "MetadataBlock", (uint64_t[8]){[7] = 28 + 2 * strlen(provider) + fields.size});
    put_number(writer->out, ++writer->events, 4);
    put_utf16(writer->out, provider);
    put_number(writer->out, event->id, 4);
    put_utf16(writer->out, "");
    put_number(writer->out, 0, 8);
    put_number(writer->out, event->version, 4);
    put_number(writer->out, 4, 4);
    tl_write(writer->out, fields.data, fields.size);
    tl_write_char(writer->out, '\6');
    writer->previous = *event;
}

static void write_stack(trace_writer *writer, tl_cursor addresses) {
    size_t size = tl_left(&addresses) / sizeof(uint64_t) * writer->pointer_size;
    begin_block(writer->out, "StackBlock", 12 + size);
    put_number(writer->out, ++writer->stacks, 4);
    put_number(writer->out, 1, 4);
    put_number(writer->out, size, 4);
    while (tl_left(&addresses)) put_number(writer->out, tl_read_u64(&addresses), writer->pointer_size);
    tl_write_char(writer->out, '\6');
}

static void write_sequence_point(trace_writer *writer) {
    begin_block(writer->out, "SPBlock", 12);
    put_number(writer->out, writer->time, 8);
    put_number(writer->out, 0, 4);
    tl_write_char(writer->out, '\6');
    writer->stacks = 0;
}

static void write_event(trace_writer *writer, tl_cursor cursor) {
    script_event event = {.provider = tl_read_u8(&cursor) % SCRIPT_KINDS};
    event.id = tl_read_u16(&cursor);
    event.version = tl_read_u8(&cursor);
    uint8_t thread = tl_read_u8(&cursor);
    int16_t delay = (int16_t)tl_read_u16(&cursor);
    writer->time += (uint64_t)(int64_t)delay << tl_read_u8(&cursor) % (MOST_SHIFT + 1);
    tl_cursor stack = tl_take_cursor(&cursor, tl_read_u8(&cursor) * sizeof(uint64_t));
    tl_cursor fields =
        tl_take_cursor(&cursor, event.provider == TL_PROVIDER_OTHER ? tl_read_u16(&cursor) : 0);
    event.fields = (tl_bytes){fields.at, tl_left(&fields)};
    if (event.provider == SCRIPT_SEQUENCE_POINT) write_sequence_point(writer);
    if (event.provider == SCRIPT_LOST_EVENT) writer->sequence_numbers[thread]++;
    if (cursor.failed || event.provider >= SCRIPT_SEQUENCE_POINT) return;

    if (event.provider == TL_PROVIDER_OTHER || event.provider != writer->previous.provider ||
        event.id != writer->previous.id || event.version != writer->previous.version)
        write_metadata(writer, &event);
    if (tl_left(&stack)) write_stack(writer, stack);
    begin_record(writer, "EventBlock",
                 (uint64_t[]){writer->events, writer->sequence_numbers[thread]++, thread, 0, thread,
                              tl_left(&stack) ? writer->stacks : 0, writer->time, tl_left(&cursor)});
    tl_write(writer->out, cursor.at, tl_left(&cursor));
    tl_write_char(writer->out, '\6');
}

static void write_header(const trace_writer *writer) {
    static const char magic[] = "Nettrace\x14\0\0\0!FastSerialization.1";
    tl_write(writer->out, magic, sizeof magic - 1);
    begin_object(writer->out, "Trace", 4);
    tl_write(writer->out, (uint16_t[8]){2024, 1, 1, 1}, 8 * sizeof(uint16_t));
    tl_write(writer->out, (int64_t[]){START_TICKS, TL_NS_PER_SECOND}, 2 * sizeof(int64_t));
    tl_write(writer->out, (uint32_t[]){(uint32_t)writer->pointer_size, 100, 2, TL_NS_PER_MS},
             4 * sizeof(uint32_t));
    tl_write_char(writer->out, '\6');
}

tl_bytes script_to_nettrace(tl_arena *arena, tl_bytes script) {
    tl_cursor cursor = tl_cursor_of(script.data, script.size);
    uint8_t options = tl_read_u8(&cursor);
    tl_byte_array bytes = {0};
    trace_writer writer = {
        .out = gather(arena, &bytes), .pointer_size = options & SCRIPT_32_BIT ? 4 : 8, .time = START_TICKS};
    write_header(&writer);
    while (tl_left(&cursor)) {
        const uint8_t *end = memmem(cursor.at, tl_left(&cursor), SEPARATOR, SEPARATOR_SIZE);
        write_event(&writer, tl_take_cursor(&cursor, (size_t)((end ? end : cursor.end) - cursor.at)));
        tl_take(&cursor, SEPARATOR_SIZE);
    }
    if (!(options & SCRIPT_CUT_OFF)) tl_write_char(writer.out, '\1');
    return gathered(writer.out, &bytes);
}
