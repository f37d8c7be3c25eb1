#include "readers/nettrace/blocks.h"

#include "base/text.h"
#include "base/units.h"
#include "readers/nettrace/records.h"

enum {
    MOST_MISSING_STACKS = 1 << 20,
    TIME_SLACK_SECONDS = 60
};

int64_t tl_ticks_to_ns(const tl_block_reader *reader, int64_t ticks) {
    const int64_t limit = INT64_C(1) << 60;
    if (reader->ticks_per_second == TL_NS_PER_SECOND) return ticks > limit ? limit : TL_MAX(ticks, -limit);
    double ns = (double)ticks * ((double)TL_NS_PER_SECOND / (double)reader->ticks_per_second);
    return (int64_t)(ns > (double)limit ? (double)limit : TL_MAX(ns, (double)-limit));
}

static tl_provider provider_named(const char *name) {
    if (strcmp(name, "Microsoft-Windows-DotNETRuntime") == 0) return TL_PROVIDER_RUNTIME;
    if (strcmp(name, "Microsoft-Windows-DotNETRuntimeRundown") == 0) return TL_PROVIDER_RUNDOWN;
    if (strcmp(name, "Microsoft-DotNETCore-SampleProfiler") == 0) return TL_PROVIDER_SAMPLER;
    if (strcmp(name, "Microsoft-DotNETCore-EventPipe") == 0) return TL_PROVIDER_EVENTPIPE;
    if (strcmp(name, "Universal.System") == 0) return TL_PROVIDER_SYSTEM;
    if (strcmp(name, "Universal.Events") == 0) return TL_PROVIDER_KERNEL;
    return TL_PROVIDER_OTHER;
}

static bool are_same_type(const tl_event_type *a, const tl_event_type *b) {
    return a->id == b->id && a->version == b->version && strcmp(a->provider_name, b->provider_name) == 0 &&
           strcmp(a->name, b->name) == 0 && a->fields.size == b->fields.size &&
           memcmp(a->fields.data, b->fields.data, a->fields.size) == 0;
}

// Each segment describes its event types again. TL_NONE for a new one.
static uint32_t route_from_earlier_segment(const tl_block_reader *reader, const tl_event_type *type) {
    const size_t most_compared = 1000;
    for (uint32_t i = 0; reader->is_past_first_segment && i < TL_MIN(reader->routes.count, most_compared);
         i++)
        if (are_same_type(&reader->routes.items[i]->type, type)) return i;
    return TL_NONE;
}

bool tl_add_route(tl_block_reader *reader, uint64_t key, tl_event_type type) {
    uint32_t known = key <= UINT32_MAX ? route_from_earlier_segment(reader, &type) : TL_NONE;
    if (known != TL_NONE) return tl_map_put(&reader->scratch, &reader->route_by_metadata_id, key, known);
    tl_event_route *route = TL_NEW(reader->arena, tl_event_route, 1);
    if (!route) return false;
    route->type = type;
    route->type.provider = provider_named(type.provider_name);
    route->type.index = (uint32_t)reader->routes.count;
    for (size_t i = 0; i < TL_MOST_CONSUMERS; i++) {
        const tl_event_consumer *consumer = &reader->readers->consumers[i];
        tl_routed_handler handler = {.context = consumer->context};
        if (consumer->select_series)
            handler.handle_series = consumer->select_series(consumer->context, &route->type);
        if (consumer->select) handler.handle = consumer->select(consumer->context, &route->type);
        if (handler.handle || handler.handle_series) route->handlers[route->handler_count++] = handler;
    }
    return tl_map_put(&reader->scratch, &reader->route_by_metadata_id, key, route->type.index) &&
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
    return tl_ok(reader->arena->diag) && tl_add_route(reader, metadata_id, type) ? TL_BLOCK_READ
                                                                                 : TL_BLOCK_STOP;
}

tl_block_result tl_read_metadata_block(tl_block_reader *reader, tl_cursor cursor, bool cut) {
    tl_record_block block = tl_open_records(cursor);
    tl_block_result result = TL_BLOCK_READ;
    for (tl_record record = {0}; result == TL_BLOCK_READ && tl_next_record(&block, &record);)
        result = read_metadata(reader, tl_cursor_of(record.payload, record.size));
    return result == TL_BLOCK_READ && block.cursor.failed && !cut ? TL_BLOCK_DAMAGED : result;
}

static bool begin_series(tl_block_reader *reader, uint32_t metadata_id, uint64_t counter, size_t first) {
    uint32_t route = tl_map_get(&reader->route_by_metadata_id, metadata_id);
    return TL_PUSH(
        &reader->scratch, &reader->series,
        (tl_event_series){route == TL_NONE ? NULL : reader->routes.items[route], first, counter, false});
}

// Decodes the whole block before any event is used, because damaged bytes often parse for a while. Times stay
// in ticks since the start.
static tl_block_result decode_events(tl_block_reader *reader, tl_cursor cursor, bool cut) {
    const uint32_t *stacks = reader->stacks.items, stack_count = (uint32_t)reader->stacks.count,
                   first_stack_id = reader->first_stack_id;
    const uint64_t start_ticks = (uint64_t)reader->start_ticks;
    const tl_event_type *type = NULL;
    tl_record_block block = tl_open_records(cursor);
    tl_event *event = reader->batch.items, *limit = event + reader->batch.capacity;
    reader->series.count = 0;
    for (tl_record record = {0}; tl_next_record(&block, &record); event++) {
        if (TL_UNLIKELY(event == limit)) {
            size_t count = reader->batch.count = reader->batch.capacity;
            if (!TL_RESERVE(&reader->scratch, &reader->batch, 1)) return TL_BLOCK_STOP;
            event = reader->batch.items + count;
            limit = reader->batch.items + reader->batch.capacity;
        }
        if (TL_UNLIKELY(!record.continues || !type)) {
            if (!begin_series(reader, record.metadata_id, record.capture_thread_id,
                              (size_t)(event - reader->batch.items)))
                return TL_BLOCK_STOP;
            type = TL_LAST(&reader->series).route ? &TL_LAST(&reader->series).route->type : NULL;
            // Only earlier damage can explain an event without metadata.
            if (!type && !reader->capture->damaged_bytes) return TL_BLOCK_DAMAGED;
        }
        uint32_t stack = record.stack_id - first_stack_id;
        *event = (tl_event){type,
                            record.payload,
                            record.size,
                            stack < stack_count ? stacks[stack] : TL_NONE,
                            (int64_t)(record.timestamp - start_ticks),
                            record.thread_id,
                            record.capture_thread_id,
                            record.sequence_number,
                            0,
                            record.activity};
    }
    reader->batch.count = (size_t)(event - reader->batch.items);
    return block.cursor.failed && !cut ? TL_BLOCK_DAMAGED : TL_BLOCK_READ;
}

// Converts the batch's times to nanoseconds. Returns false if they lie far outside the range in the block's
// header, which means that damaged bytes happened to parse.
static bool settle_times(tl_block_reader *reader, tl_cursor cursor) {
    tl_record_block block = tl_open_records(cursor);
    int64_t earliest = INT64_MAX, latest = INT64_MIN;
    TL_EACH(const tl_event, event, &reader->batch) {
        earliest = TL_MIN(earliest, event->time);
        latest = TL_MAX(latest, event->time);
    }
    double slack = (double)reader->ticks_per_second * TIME_SLACK_SECONDS, start = (double)reader->start_ticks;
    if (block.latest && (start + (double)earliest < (double)block.earliest - slack ||
                         start + (double)latest > (double)block.latest + slack))
        return false;
    reader->capture->duration_ns = TL_MAX(reader->capture->duration_ns, tl_ticks_to_ns(reader, latest));
    if (reader->ticks_per_second == TL_NS_PER_SECOND && tl_ticks_to_ns(reader, earliest) == earliest &&
        tl_ticks_to_ns(reader, latest) == latest)
        return true;
    TL_EACH(tl_event, event, &reader->batch) {
        event->time = tl_ticks_to_ns(reader, event->time);
    }
    return true;
}

// Sequence numbers count from 1 and wrap around. A lower number is no loss: a new thread is reusing the id of
// one that ended.
static inline uint32_t numbers_skipped(uint32_t last, uint32_t reached) {
    return reached - last <= INT32_MAX ? reached - last : 0;
}

// A reading without an end cannot remember every thread. One that it may have forgotten has lost nothing.
static uint32_t *last_sequence_number(tl_block_reader *reader, uint64_t capture_thread_id, uint32_t reached) {
    const size_t most_threads = 4096;
    if (reader->readers->is_endless && reader->last_sequence_numbers.count > most_threads) {
        tl_map_release(&reader->scratch, &reader->last_sequence_numbers);
        reader->has_forgotten_threads = true;
    }
    size_t known = reader->last_sequence_numbers.count;
    uint32_t *last = tl_map_at(&reader->scratch, &reader->last_sequence_numbers, capture_thread_id);
    if (last && reader->last_sequence_numbers.count != known)
        *last = reader->has_forgotten_threads ? reached : 0;
    return last;
}

static bool deliver(tl_block_reader *reader, const tl_event_series *series, size_t count) {
    tl_event_route *route = series->route;
    const tl_event *events = reader->batch.items + series->first;
    uint32_t *last = last_sequence_number(reader, series->counter, events->sequence_number - 1);
    if (!last) return false;
    reader->capture->lost_events += numbers_skipped(*last, events->sequence_number - 1);
    *last = events[count - 1].sequence_number;
    if (series->is_unwanted) return true;
    reader->capture->events += count;
    route->type.count += count;
    for (const tl_routed_handler *to = route->handlers; to < route->handlers + route->handler_count; to++) {
        if (to->handle_series && !to->handle_series(to->context, events, count)) return false;
        for (size_t i = 0; to->handle && i < count; i++)
            if (!to->handle(to->context, &events[i])) return false;
    }
    return true;
}

tl_block_result tl_read_event_block(tl_block_reader *reader, tl_cursor block, bool cut) {
    reader->batch.count = 0;
    if (!TL_RESERVE(&reader->scratch, &reader->batch, 1)) return TL_BLOCK_STOP;
    tl_block_result result = decode_events(reader, block, cut);
    return result == TL_BLOCK_READ ? tl_deliver_batch(reader, block) : result;
}

tl_block_result tl_deliver_batch(tl_block_reader *reader, tl_cursor block) {
    if (!reader->batch.count) return TL_BLOCK_READ;
    if (!settle_times(reader, block)) return TL_BLOCK_DAMAGED;
    TL_EACH(const tl_event_series, series, &reader->series) {
        size_t end = series == &TL_LAST(&reader->series) ? reader->batch.count : series[1].first;
        // Events without metadata are passed over, and so their sequence numbers count them as lost.
        if (series->route && !deliver(reader, series, end - series->first)) return TL_BLOCK_STOP;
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
        (missing && reader->skipped_stack_ids > 16 * (uint64_t)MOST_MISSING_STACKS) ||
        reader->stacks.count > 16 * (size_t)MOST_MISSING_STACKS) {
        reader->stacks.count = missing = 0;
        reader->first_stack_id = first_id;
    }
    reader->skipped_stack_ids += missing;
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
        uint64_t thread_id = tl_read_u64(&block);
        if (!tl_reach_sequence_number(reader, thread_id, tl_read_u32(&block))) return TL_BLOCK_STOP;
    }
    return tl_announce_sequence_point(reader);
}

bool tl_reach_sequence_number(tl_block_reader *reader, uint64_t counter, uint32_t number) {
    uint32_t *last = last_sequence_number(reader, counter, number);
    if (!last) return false;
    uint32_t skipped = numbers_skipped(*last, number);
    reader->capture->lost_events += skipped;
    *last += skipped;
    return true;
}

tl_block_result tl_announce_sequence_point(tl_block_reader *reader) {
    for (size_t i = 0; i < TL_MOST_CONSUMERS; i++) {
        const tl_event_consumer *consumer = &reader->readers->consumers[i];
        if (consumer->on_sequence_point && !consumer->on_sequence_point(consumer->context))
            return TL_BLOCK_STOP;
    }
    return TL_BLOCK_READ;
}
