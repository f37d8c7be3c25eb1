#include "readers/nettrace/batch.h"

#include "readers/nettrace/records.h"

enum {
    ROWS_AT_ONCE = 1024,
    LONGEST_SHORT_HEADER = 1 + 3 * 4
};

// What the loop below keeps in registers.
typedef struct {
    const uint8_t *start; // Of the block.
    uint64_t start_ticks;
    int64_t earliest, latest;
} time_range;

// False for a number of more than four bytes.
TL_HOT bool take_number(const uint8_t **at, uint32_t *number) {
    const uint8_t *bytes = *at;
    uint32_t value = bytes[0];
    if (value < 0x80) return *at += 1, *number = value, true;
    value += ((uint32_t)bytes[1] << 7) - 0x80;
    if (bytes[1] < 0x80) return *at += 2, *number = value, true;
    value += ((uint32_t)bytes[2] << 14) - (0x80 << 7);
    if (bytes[2] < 0x80) return *at += 3, *number = value, true;
    value += ((uint32_t)bytes[3] << 21) - (0x80 << 14);
    return *at += 4, *number = value, bytes[3] < 0x80;
}

// Nearly all of a CPU trace is records that give a thread, a time and perhaps a stack, and repeat the rest.
// This takes those that come next, up to `limit`, with one check of the bounds for each.
static tl_event_row *continue_series(tl_cursor *cursor, tl_record *record, time_range *range,
                                     tl_event_row *row, const tl_event_row *limit) {
    const size_t size = record->size;
    if (tl_left(cursor) < LONGEST_SHORT_HEADER + size) return row;
    const uint8_t *at = cursor->at, *last = cursor->end - LONGEST_SHORT_HEADER - size, *start = range->start;
    const tl_event_row *first = row;
    uint64_t time = record->timestamp - range->start_ticks;
    for (uint32_t stack = record->stack_id; at <= last && row < limit; row++) {
        const uint8_t flags = *at & (uint8_t)~TL_IS_SORTED, *next = at + 1;
        uint32_t thread = 0, step = 0;
        if ((flags & ~TL_HAS_STACK) != TL_HAS_THREAD || !take_number(&next, &thread) ||
            (flags & TL_HAS_STACK && !take_number(&next, &stack)) || !take_number(&next, &step))
            break;
        *row = (tl_event_row){(int64_t)(time += step), thread, stack, (uint32_t)(next - start)};
        at = next + size;
    }
    if (row == first) return row;
    cursor->at = at;
    record->sequence_number += (uint32_t)(row - first);
    record->thread_id = row[-1].thread_id;
    record->stack_id = row[-1].stack_id;
    record->timestamp = time + range->start_ticks;
    // These times only rise, unless they wrap around.
    bool wraps = row[-1].time < first[-1].time;
    range->earliest = wraps ? INT64_MIN : range->earliest;
    range->latest = wraps ? INT64_MAX : TL_MAX(range->latest, row[-1].time);
    return row;
}

static bool add_record(tl_event_batch *batch, const tl_record *record, bool is_first, time_range *range) {
    if (is_first || !record->continues) {
        tl_decoded_series series = {.first = (uint32_t)batch->rows.count,
                                    .metadata_id = record->metadata_id,
                                    .counter = record->capture_thread_id,
                                    .capture_thread_id = record->capture_thread_id,
                                    .activity = record->activity,
                                    .sequence_number = record->sequence_number,
                                    .size = record->size};
        if (!TL_PUSH(batch->arena, &batch->series, series)) return false;
    }
    if (!TL_RESERVE(batch->arena, &batch->rows, ROWS_AT_ONCE)) return false;
    int64_t time = (int64_t)(record->timestamp - range->start_ticks);
    batch->rows.items[batch->rows.count++] =
        (tl_event_row){time, record->thread_id, record->stack_id, (uint32_t)(record->payload - range->start)};
    range->earliest = TL_MIN(range->earliest, time);
    range->latest = TL_MAX(range->latest, time);
    return true;
}

bool tl_decode_events(tl_event_batch *batch, tl_cursor contents, int64_t start_ticks,
                      tl_decoded_block *block) {
    tl_record_block records = tl_open_records(contents);
    time_range range = {contents.at, (uint64_t)start_ticks, INT64_MAX, INT64_MIN};
    size_t first_series = batch->series.count;
    for (tl_record record = {0}; tl_next_record(&records, &record);) {
        if (!add_record(batch, &record, batch->series.count == first_series, &range)) return false;
        if (!records.compressed) continue;
        tl_event_row *rows = batch->rows.items;
        batch->rows.count = (size_t)(continue_series(&records.cursor, &record, &range,
                                                     rows + batch->rows.count, rows + batch->rows.capacity) -
                                     rows);
    }
    *block = (tl_decoded_block){contents,       first_series, batch->series.count,   batch->rows.count,
                                range.earliest, range.latest, !records.cursor.failed};
    return true;
}
