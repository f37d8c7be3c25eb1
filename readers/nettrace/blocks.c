#include "readers/nettrace/blocks.h"

#include "base/text.h"
#include "base/units.h"

enum {
    BLOCK_HEADER_SIZE = 20,
    BLOCK_COMPRESSED = 1,
    GUID_SIZE = 16,
    ZEROED_SIZE = 16,
    MOST_MISSING_STACKS = 1 << 20,
    TIME_SLACK_SECONDS = 60,
};

// Which fields a compressed header holds; the others repeat those of the record before.
enum {
    HAS_METADATA_ID = 1,
    HAS_CAPTURE_THREAD = 2,
    HAS_THREAD = 4,
    HAS_STACK = 8,
    HAS_ACTIVITY = 16,
    HAS_RELATED_ACTIVITY = 32,
    HAS_SIZE = 128,
};

typedef struct {
    uint32_t metadata_id, sequence_number, stack_id, size;
    uint64_t thread_id, capture_thread_id, timestamp;
    const uint8_t *payload;
} record;

typedef struct {
    tl_cursor cursor;
    const uint8_t *start;
    bool compressed;
    uint64_t earliest, latest;
} record_block;

int64_t tl_ticks_to_ns(const tl_block_reader *reader, int64_t ticks) {
    const int64_t limit = INT64_C(1) << 60;
    if (reader->ticks_per_second == TL_NS_PER_SECOND) return ticks > limit ? limit : TL_MAX(ticks, -limit);
    double ns = (double)ticks * ((double)TL_NS_PER_SECOND / (double)reader->ticks_per_second);
    return (int64_t)(ns > (double)limit ? (double)limit : TL_MAX(ns, (double)-limit));
}

static record_block open_records(tl_cursor cursor) {
    record_block block = {.start = cursor.at};
    uint16_t header_size = tl_read_u16(&cursor);
    block.compressed = tl_read_u16(&cursor) & BLOCK_COMPRESSED;
    block.earliest = tl_read_u64(&cursor);
    block.latest = tl_read_u64(&cursor);
    if (header_size < BLOCK_HEADER_SIZE)
        tl_cursor_fail(&cursor);
    else
        tl_take(&cursor, header_size - (unsigned)BLOCK_HEADER_SIZE);
    block.cursor = cursor;
    return block;
}

// A hole of zeros would parse as the previous event over and over.
static bool is_zeroed(const tl_cursor *cursor) {
    static const uint8_t zeros[ZEROED_SIZE];
    return tl_left(cursor) >= ZEROED_SIZE && memcmp(cursor->at, zeros, ZEROED_SIZE) == 0;
}

static inline void read_compressed_record(tl_cursor *cursor, record *r) {
    uint8_t flags = *cursor->at++;
    if (TL_UNLIKELY(!flags) && is_zeroed(cursor)) tl_cursor_fail(cursor);
    if (flags & HAS_METADATA_ID) r->metadata_id = (uint32_t)tl_read_varint(cursor);
    if (flags & HAS_CAPTURE_THREAD) {
        r->sequence_number += (uint32_t)tl_read_varint(cursor);
        r->capture_thread_id = tl_read_varint(cursor);
        tl_read_varint(cursor); // The processor.
    }
    r->sequence_number++;
    if (flags & HAS_THREAD) r->thread_id = tl_read_varint(cursor);
    if (flags & HAS_STACK) r->stack_id = (uint32_t)tl_read_varint(cursor);
    r->timestamp += tl_read_varint(cursor);
    if (flags & HAS_ACTIVITY) tl_take(cursor, GUID_SIZE);
    if (flags & HAS_RELATED_ACTIVITY) tl_take(cursor, GUID_SIZE);
    if (flags & HAS_SIZE) r->size = (uint32_t)tl_read_varint(cursor);
    r->payload = tl_take(cursor, r->size);
}

static inline void read_plain_record(tl_cursor *cursor, const uint8_t *block_start, record *r) {
    tl_read_u32(cursor); // The record's size, which follows from the payload's.
    r->metadata_id = tl_read_u32(cursor) & INT32_MAX;
    r->sequence_number = tl_read_u32(cursor);
    r->thread_id = tl_read_u64(cursor);
    r->capture_thread_id = tl_read_u64(cursor);
    tl_read_u32(cursor); // The processor.
    r->stack_id = tl_read_u32(cursor);
    r->timestamp = tl_read_u64(cursor);
    tl_take(cursor, 2 * (uint64_t)GUID_SIZE);
    r->size = tl_read_u32(cursor);
    r->payload = tl_take(cursor, r->size);
    size_t padding = (size_t)(block_start - cursor->at) & 3;
    tl_take(cursor, TL_MIN(padding, tl_left(cursor)));
}

__attribute__((always_inline)) static inline bool next_record(record_block *block, record *r) {
    if (!tl_left(&block->cursor)) return false;
    if (block->compressed)
        read_compressed_record(&block->cursor, r);
    else
        read_plain_record(&block->cursor, block->start, r);
    return !block->cursor.failed;
}

static tl_provider provider_named(const char *name) {
    if (strcmp(name, "Microsoft-Windows-DotNETRuntime") == 0) return TL_PROVIDER_RUNTIME;
    if (strcmp(name, "Microsoft-Windows-DotNETRuntimeRundown") == 0) return TL_PROVIDER_RUNDOWN;
    if (strcmp(name, "Microsoft-DotNETCore-SampleProfiler") == 0) return TL_PROVIDER_SAMPLER;
    if (strcmp(name, "Microsoft-DotNETCore-EventPipe") == 0) return TL_PROVIDER_EVENTPIPE;
    return TL_PROVIDER_OTHER;
}

static bool add_route(tl_block_reader *reader, uint32_t metadata_id, tl_event_type type) {
    tl_event_route *route = TL_NEW(reader->arena, tl_event_route, 1);
    if (!route) return false;
    route->type = type;
    route->type.provider = provider_named(type.provider_name);
    route->type.index = (uint32_t)reader->routes.count;
    for (size_t i = 0; i < TL_MOST_CONSUMERS; i++) {
        const tl_event_consumer *consumer = &reader->readers->consumers[i];
        tl_event_handler handle = consumer->select ? consumer->select(consumer->context, &route->type) : NULL;
        if (!handle) continue;
        route->handlers[route->handler_count].handle = handle;
        route->handlers[route->handler_count++].context = consumer->context;
    }
    return tl_map_put(&reader->scratch, &reader->route_by_metadata_id, metadata_id, route->type.index) &&
           TL_PUSH(&reader->scratch, &reader->routes, route) &&
           TL_PUSH(reader->arena, &reader->capture->event_types, &route->type);
}

static tl_block_result read_metadata(tl_block_reader *reader, tl_cursor cursor) {
    tl_event_type type = {0};
    uint32_t metadata_id = tl_read_u32(&cursor);
    tl_bytes provider_name = tl_read_utf16z(&cursor);
    type.id = tl_read_u32(&cursor);
    tl_bytes name = tl_read_utf16z(&cursor);
    type.keywords = tl_read_u64(&cursor);
    type.version = tl_read_u32(&cursor);
    type.level = tl_read_u32(&cursor);
    if (cursor.failed) return TL_BLOCK_DAMAGED;
    type.provider_name = tl_copy_utf16(reader->arena, provider_name);
    type.name = tl_copy_utf16(reader->arena, name);
    type.fields =
        (tl_bytes){(const uint8_t *)tl_copy(reader->arena, cursor.at, tl_left(&cursor)), tl_left(&cursor)};
    return tl_ok(reader->arena->diag) && add_route(reader, metadata_id, type) ? TL_BLOCK_READ : TL_BLOCK_STOP;
}

tl_block_result tl_read_metadata_block(tl_block_reader *reader, tl_cursor cursor, bool cut) {
    record_block block = open_records(cursor);
    tl_block_result result = TL_BLOCK_READ;
    for (record r = {0}; result == TL_BLOCK_READ && next_record(&block, &r);)
        result = read_metadata(reader, tl_cursor_of(r.payload, r.size));
    return result == TL_BLOCK_READ && block.cursor.failed && !cut ? TL_BLOCK_DAMAGED : result;
}

static inline uint32_t stack_of(const tl_block_reader *reader, uint32_t stack_id) {
    uint32_t index = stack_id - reader->first_stack_id;
    return index < reader->stacks.count ? reader->stacks.items[index] : TL_NONE;
}

// The whole block is decoded before any of it is used, because damage shows only some way after it starts.
static tl_block_result decode_events(tl_block_reader *reader, tl_cursor cursor, bool cut) {
    record_block block = open_records(cursor);
    uint64_t slack = (uint64_t)reader->ticks_per_second * TIME_SLACK_SECONDS;
    uint64_t span = block.latest > block.earliest ? block.latest - block.earliest : 0;
    bool has_time_range = block.latest != 0;
    const tl_event_type *type = NULL;
    uint32_t metadata_id = 0;
    size_t undefined = 0;
    reader->batch.count = 0;
    for (record r = {0}; next_record(&block, &r);) {
        if (!type || r.metadata_id != metadata_id) {
            uint32_t route = tl_map_get(&reader->route_by_metadata_id, metadata_id = r.metadata_id);
            type = route == TL_NONE ? NULL : &reader->routes.items[route]->type;
        }
        if (TL_UNLIKELY(!type)) {
            undefined++;
            continue;
        }
        if (TL_UNLIKELY(has_time_range && r.timestamp - (block.earliest - slack) > span + 2 * slack))
            return TL_BLOCK_DAMAGED;
        tl_event event = {type,
                          r.payload,
                          r.size,
                          stack_of(reader, r.stack_id),
                          tl_ticks_to_ns(reader, (int64_t)(r.timestamp - (uint64_t)reader->start_ticks)),
                          r.thread_id,
                          r.capture_thread_id,
                          r.sequence_number};
        if (!TL_PUSH(&reader->scratch, &reader->batch, event)) return TL_BLOCK_STOP;
    }
    // Only earlier damage can explain an event without metadata. Its sequence number then counts it as lost.
    bool garbled = undefined && !reader->capture->damaged_bytes;
    return garbled || (block.cursor.failed && !cut) ? TL_BLOCK_DAMAGED : TL_BLOCK_READ;
}

// Numbers count from 1 and wrap. A step back is a new thread that has got a dead one's id.
static inline uint32_t numbers_skipped(uint32_t last, uint32_t reached) {
    return reached - last <= INT32_MAX ? reached - last : 0;
}

static uint32_t *last_sequence_number(tl_block_reader *reader, uint64_t capture_thread_id) {
    size_t known = reader->last_sequence_numbers.count;
    uint32_t *last = tl_map_at(&reader->scratch, &reader->last_sequence_numbers, capture_thread_id);
    if (last && reader->last_sequence_numbers.count != known) *last = 0;
    return last;
}

tl_block_result tl_read_event_block(tl_block_reader *reader, tl_cursor block, bool cut) {
    tl_block_result result = decode_events(reader, block, cut);
    if (result != TL_BLOCK_READ) return result;
    tl_capture *capture = reader->capture;
    uint32_t *last = NULL;
    TL_EACH(const tl_event, event, &reader->batch) {
        if ((!last || event->capture_thread_id != event[-1].capture_thread_id) &&
            !(last = last_sequence_number(reader, event->capture_thread_id)))
            return TL_BLOCK_STOP;
        if (TL_UNLIKELY(event->sequence_number - 1 != *last))
            capture->lost_events += numbers_skipped(*last, event->sequence_number - 1);
        *last = event->sequence_number;
        capture->duration_ns = TL_MAX(capture->duration_ns, event->time);
        capture->events++;
        tl_event_route *route = reader->routes.items[event->type->index];
        route->type.count++;
        for (size_t i = 0; i < route->handler_count; i++)
            if (!route->handlers[i].handle(route->handlers[i].context, event)) return TL_BLOCK_STOP;
    }
    return TL_BLOCK_READ;
}

static bool stacks_are_whole(tl_cursor block, uint32_t count, uint32_t pointer_size) {
    for (uint32_t i = 0; i < count && !block.failed; i++) {
        uint32_t size = tl_read_u32(&block);
        if (size & (pointer_size - 1)) return false;
        tl_take(&block, size);
    }
    return !block.failed && tl_left(&block) < sizeof(uint32_t);
}

// Ids rise from block to block. After damage they may skip ahead, or have restarted at a lost sequence point.
static bool continue_stack_ids(tl_block_reader *reader, uint32_t first_id) {
    uint32_t missing = first_id - (reader->first_stack_id + (uint32_t)reader->stacks.count);
    if (!reader->stacks.count || missing > MOST_MISSING_STACKS ||
        reader->stacks.count > 16 * (size_t)MOST_MISSING_STACKS) {
        reader->stacks.count = missing = 0;
        reader->first_stack_id = first_id;
    }
    for (; missing; missing--)
        if (!TL_PUSH(&reader->scratch, &reader->stacks, TL_NONE)) return false;
    return true;
}

tl_block_result tl_read_stack_block(tl_block_reader *reader, tl_cursor block, bool cut) {
    tl_raw_stacks *stacks = reader->readers->stacks;
    if (cut) return TL_BLOCK_READ; // No event follows that could use it.
    uint32_t first_id = tl_read_u32(&block), count = tl_read_u32(&block),
             pointer_size = reader->capture->pointer_size;
    if (!stacks_are_whole(block, count, pointer_size)) return TL_BLOCK_DAMAGED;
    if (!stacks || !count) return TL_BLOCK_READ;
    if (!continue_stack_ids(reader, first_id) || !TL_RESERVE(&reader->scratch, &reader->stacks, count))
        return TL_BLOCK_STOP;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t size = tl_read_u32(&block);
        uint32_t stack =
            size ? tl_raw_stacks_add(stacks, (tl_bytes){tl_take(&block, size), size}, pointer_size) : TL_NONE;
        if (size && stack == TL_NONE) return TL_BLOCK_STOP;
        reader->stacks.items[reader->stacks.count++] = stack;
    }
    return TL_BLOCK_READ;
}

tl_block_result tl_read_sequence_point(tl_block_reader *reader, tl_cursor block, bool cut) {
    const size_t entry_size = sizeof(uint64_t) + sizeof(uint32_t);
    reader->stacks.count = 0;
    tl_read_u64(&block); // The time.
    uint32_t count = tl_read_u32(&block);
    if (block.failed || count > tl_left(&block) / entry_size) return cut ? TL_BLOCK_READ : TL_BLOCK_DAMAGED;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *last = last_sequence_number(reader, tl_read_u64(&block));
        if (!last) return TL_BLOCK_STOP;
        uint32_t skipped = numbers_skipped(*last, tl_read_u32(&block));
        reader->capture->lost_events += skipped;
        *last += skipped;
    }
    for (size_t i = 0; i < TL_MOST_CONSUMERS; i++) {
        const tl_event_consumer *consumer = &reader->readers->consumers[i];
        if (consumer->on_sequence_point && !consumer->on_sequence_point(consumer->context))
            return TL_BLOCK_STOP;
    }
    return TL_BLOCK_READ;
}
