#include "readers/nettrace/records.h"
#include "readers/nettrace/v6/reader.h"

// `thread_id` and `capture_thread_id` are indices of the thread table here.
typedef struct {
    tl_record record;
    uint32_t label_list;
} event_row;

static void read_compressed_row(tl_cursor *cursor, event_row *row) {
    tl_record *record = &row->record;
    uint8_t flags = tl_read_u8(cursor);
    tl_read_compressed_start(cursor, flags, record);
    if (flags & TL_HAS_LABELS) row->label_list = (uint32_t)tl_read_varint(cursor);
    if (flags & TL_HAS_SIZE) record->size = (uint32_t)tl_read_varint(cursor);
}

static void read_plain_row(tl_cursor *cursor, event_row *row) {
    tl_record *record = &row->record;
    tl_read_plain_start(cursor, record);
    row->label_list = tl_read_u32(cursor);
    record->size = tl_read_u32(cursor);
}

// A label may override the version, and consumers choose by version: so each version is a type of its own.
// NULL when the metadata is missing, or memory.
static tl_event_route *route_of(const tl_v6_reader *reader, const event_row *row) {
    tl_block_reader *blocks = reader->blocks;
    uint32_t plain = tl_map_get(&blocks->route_by_metadata_id, row->record.metadata_id);
    if (plain == TL_NONE) return NULL;
    tl_event_route *route = blocks->routes.items[plain];
    uint32_t version = tl_map_get(&reader->version_by_label_list, row->label_list);
    if (version == TL_NONE || version == route->type.version) return route;
    uint64_t key = tl_pair(version + 1, plain);
    uint32_t variant = tl_map_get(&blocks->route_by_metadata_id, key);
    if (variant != TL_NONE) return blocks->routes.items[variant];
    tl_event_type type = route->type;
    type.version = version;
    type.count = 0;
    return tl_add_route(blocks, key, type) ? TL_LAST(&blocks->routes) : NULL;
}

static const tl_thread_row *thread_at(const tl_v6_reader *reader, uint64_t index) {
    uint32_t row = tl_map_get(&reader->thread_by_index, index);
    return row == TL_NONE ? NULL : &reader->threads.items[row];
}

static bool is_wanted(const tl_block_reader *blocks, tl_provider provider, uint32_t process_id) {
    const tl_nettrace_readers *readers = blocks->readers;
    // An event of no process, such as a kernel symbol, applies to every process.
    if (provider == TL_PROVIDER_SYSTEM && !process_id) return true;
    if (readers->process_id) return process_id == readers->process_id;
    if (provider == TL_PROVIDER_OTHER || provider == TL_PROVIDER_SYSTEM || provider == TL_PROVIDER_KERNEL)
        return true;
    if (!blocks->capture->process_id) blocks->capture->process_id = process_id;
    return readers->every_runtime || process_id == blocks->capture->process_id;
}

static bool continues_series(const tl_event_batch *batch, const tl_decoded_series *series) {
    if (!batch->series.count) return false;
    const tl_decoded_series *last = &TL_LAST(&batch->series);
    return last->route == series->route && last->counter == series->counter &&
           last->activity == series->activity && last->size == series->size &&
           last->process_id == series->process_id && last->is_unwanted == series->is_unwanted &&
           last->sequence_number + (series->first - last->first) == series->sequence_number;
}

static bool add_row(tl_event_batch *batch, const tl_decoded_series *series, tl_event_row row,
                    tl_decoded_block *block) {
    block->earliest = TL_MIN(block->earliest, row.time);
    block->latest = TL_MAX(block->latest, row.time);
    return (continues_series(batch, series) || TL_PUSH(batch->arena, &batch->series, *series)) &&
           TL_PUSH(batch->arena, &batch->rows, row);
}

static tl_block_result add_event(tl_v6_reader *reader, const event_row *row, tl_decoded_block *block) {
    tl_block_reader *blocks = reader->blocks;
    const tl_record *record = &row->record;
    tl_event_route *route = route_of(reader, row);
    const tl_thread_row *thread = thread_at(reader, record->thread_id),
                        *capturer = thread_at(reader, record->capture_thread_id);
    if (!tl_ok(blocks->arena->diag)) return TL_BLOCK_STOP;
    // After damage such an event is passed over, and so its sequence number counts it as lost.
    if (!route || !thread || !capturer)
        return blocks->capture->damaged_bytes ? TL_BLOCK_READ : TL_BLOCK_DAMAGED;
    tl_decoded_series series = {.first = (uint32_t)blocks->batch.rows.count,
                                .route = route,
                                .counter = record->capture_thread_id,
                                .capture_thread_id = capturer->id,
                                .sequence_number = record->sequence_number,
                                .size = record->size,
                                .process_id = thread->process_id,
                                .activity = tl_activity_of_labels(reader, row->label_list),
                                .is_unwanted = !is_wanted(blocks, route->type.provider, thread->process_id)};
    if (series.is_unwanted && !blocks->readers->process_id &&
        !tl_map_put(blocks->arena, &blocks->capture->other_runtimes, thread->process_id, 0))
        return TL_BLOCK_STOP;
    tl_event_row added = {(int64_t)(record->timestamp - (uint64_t)blocks->start_ticks), thread->id,
                          record->stack_id, (uint32_t)(record->payload - block->contents.at)};
    return add_row(&blocks->batch, &series, added, block) ? TL_BLOCK_READ : TL_BLOCK_STOP;
}

tl_block_result tl_read_v6_events(tl_v6_reader *reader, tl_cursor block, bool cut) {
    tl_record_block rows = tl_open_records(block);
    tl_event_batch *batch = &reader->blocks->batch;
    tl_decoded_block decoded = {.contents = block, .earliest = INT64_MAX, .latest = INT64_MIN};
    batch->rows.count = batch->series.count = 0;
    for (event_row row = {0}; tl_left(&rows.cursor);) {
        (rows.compressed ? read_compressed_row : read_plain_row)(&rows.cursor, &row);
        row.record.payload = tl_take(&rows.cursor, row.record.size);
        tl_block_result result = rows.cursor.failed ? TL_BLOCK_READ : add_event(reader, &row, &decoded);
        if (result != TL_BLOCK_READ) return result;
    }
    decoded.series_end = batch->series.count;
    decoded.row_end = batch->rows.count;
    return rows.cursor.failed && !cut ? TL_BLOCK_DAMAGED : tl_deliver_events(reader->blocks, batch, &decoded);
}
