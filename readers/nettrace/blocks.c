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

// Converts the block's times to nanoseconds. Returns false if they lie far outside the range in its header,
// which means that damaged bytes happened to parse.
static bool settle_times(tl_block_reader *reader, tl_event_batch *batch, const tl_decoded_block *block) {
    tl_record_block header = tl_open_records(block->contents);
    int64_t earliest = block->earliest, latest = block->latest;
    double slack = (double)reader->ticks_per_second * TIME_SLACK_SECONDS, start = (double)reader->start_ticks;
    if (header.latest && (start + (double)earliest < (double)header.earliest - slack ||
                          start + (double)latest > (double)header.latest + slack))
        return false;
    reader->capture->duration_ns = TL_MAX(reader->capture->duration_ns, tl_ticks_to_ns(reader, latest));
    if (reader->ticks_per_second == TL_NS_PER_SECOND && tl_ticks_to_ns(reader, earliest) == earliest &&
        tl_ticks_to_ns(reader, latest) == latest)
        return true;
    for (size_t i = batch->series.items[block->first_series].first; i < block->row_end; i++)
        batch->rows.items[i].time = tl_ticks_to_ns(reader, batch->rows.items[i].time);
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
    tl_map_slot *slot = known ? tl_map_probe(&reader->last_sequence_numbers, capture_thread_id) : NULL;
    if (slot && slot->used) return &slot->value;
    uint32_t *last = tl_map_at(&reader->scratch, &reader->last_sequence_numbers, capture_thread_id);
    if (last && reader->last_sequence_numbers.count != known)
        *last = reader->has_forgotten_threads ? reached : 0;
    return last;
}

static bool hand_over_each(const tl_routed_handler *to, const tl_decoded_series *decoded,
                           const tl_event_series *series) {
    for (uint32_t i = 0; i < series->count; i++) {
        const tl_event_row *row = &series->rows[i];
        tl_event event = {.type = &decoded->route->type,
                          .payload = series->block + row->payload,
                          .size = series->size,
                          .stack = tl_stack_of_row(series, row),
                          .time = row->time,
                          .thread_id = row->thread_id,
                          .capture_thread_id = decoded->capture_thread_id,
                          .sequence_number = decoded->sequence_number + i,
                          .process_id = decoded->process_id,
                          .activity = decoded->activity};
        if (!to->handle(to->context, &event)) return false;
    }
    return true;
}

static bool deliver(tl_block_reader *reader, const tl_decoded_series *decoded,
                    const tl_event_series *series) {
    tl_event_route *route = decoded->route;
    uint32_t before = decoded->sequence_number - 1,
             *last = last_sequence_number(reader, decoded->counter, before);
    if (!last) return false;
    reader->capture->lost_events += numbers_skipped(*last, before);
    *last = before + (uint32_t)series->count;
    if (decoded->is_unwanted) return true;
    reader->capture->events += series->count;
    route->type.count += series->count;
    for (const tl_routed_handler *to = route->handlers; to < route->handlers + route->handler_count; to++) {
        if (to->handle_series && !to->handle_series(to->context, series)) return false;
        if (to->handle && !hand_over_each(to, decoded, series)) return false;
    }
    return true;
}

tl_block_result tl_deliver_events(tl_block_reader *reader, tl_event_batch *batch,
                                  const tl_decoded_block *block) {
    if (block->first_series == block->series_end) return TL_BLOCK_READ;
    if (!settle_times(reader, batch, block)) return TL_BLOCK_DAMAGED;
    tl_event_series series = {.block = block->contents.at,
                              .first_stack_id = reader->first_stack_id,
                              .stack_count = (uint32_t)reader->stacks.count,
                              .stacks = reader->stacks.items};
    for (size_t i = block->first_series; i < block->series_end; i++) {
        const tl_decoded_series *decoded = &batch->series.items[i];
        series.rows = batch->rows.items + decoded->first;
        series.count = (i + 1 < block->series_end ? decoded[1].first : block->row_end) - decoded->first;
        series.size = decoded->size;
        // Events without metadata are passed over, and so their sequence numbers count them as lost.
        if (decoded->route && !deliver(reader, decoded, &series)) return TL_BLOCK_STOP;
    }
    return TL_BLOCK_READ;
}

// The whole block is checked before any event is used, because damaged bytes often parse for a while.
tl_block_result tl_route_events(tl_block_reader *reader, tl_event_batch *batch, const tl_decoded_block *block,
                                bool cut) {
    if (!block->is_whole && !cut) return TL_BLOCK_DAMAGED;
    for (size_t i = block->first_series; i < block->series_end; i++) {
        uint32_t route = tl_map_get(&reader->route_by_metadata_id, batch->series.items[i].metadata_id);
        // Only earlier damage can explain an event without metadata.
        if (route == TL_NONE && !reader->capture->damaged_bytes) return TL_BLOCK_DAMAGED;
        batch->series.items[i].route = route == TL_NONE ? NULL : reader->routes.items[route];
    }
    return tl_deliver_events(reader, batch, block);
}

tl_block_result tl_read_event_block(tl_block_reader *reader, tl_cursor block, bool cut) {
    tl_decoded_block decoded;
    reader->batch.rows.count = reader->batch.series.count = 0;
    if (!tl_decode_events(&reader->batch, block, reader->start_ticks, &decoded)) return TL_BLOCK_STOP;
    return tl_route_events(reader, &reader->batch, &decoded, cut);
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

bool tl_prepare_stack_block(tl_stack_batch *batch, tl_cursor contents, uint32_t pointer_size,
                            tl_prepared_stack_block *block) {
    *block = (tl_prepared_stack_block){.first_id = tl_read_u32(&contents), .first = batch->stacks.count};
    block->count = tl_read_u32(&contents);
    block->is_whole = stacks_are_whole(contents, block->count, pointer_size);
    for (uint32_t i = 0; block->is_whole && i < block->count; i++) {
        uint32_t size = tl_read_u32(&contents);
        if (!tl_hash_raw_stack(batch, (tl_bytes){tl_take(&contents, size), size})) return false;
    }
    return tl_prepare_raw_stacks(batch, block->first, pointer_size);
}

tl_block_result tl_add_stack_block(tl_block_reader *reader, tl_stack_batch *batch,
                                   const tl_prepared_stack_block *block) {
    if (!block->is_whole) return TL_BLOCK_DAMAGED;
    if (!block->count) return TL_BLOCK_READ;
    if (!continue_stack_ids(reader, block->first_id) ||
        !TL_RESERVE(&reader->scratch, &reader->stacks, block->count) ||
        !tl_raw_stacks_add_prepared(reader->readers->stacks, batch, block->first, block->count,
                                    reader->capture->pointer_size,
                                    reader->stacks.items + reader->stacks.count))
        return TL_BLOCK_STOP;
    reader->stacks.count += block->count;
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
