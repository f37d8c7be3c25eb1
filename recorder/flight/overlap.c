#include "recorder/flight/overlap.h"

#include "base/hash.h"
#include "base/text.h"
#include "readers/nettrace/records.h"

enum {
    TWIN_DELAY = 50000000 // At most, if the thread loses its core. A tick is a nanosecond on Linux.
};

// The form in which a record does not depend on the one before.
typedef struct __attribute__((packed)) {
    uint32_t size, metadata_id, sequence_number; // The size is that of all that follows it.
    uint64_t thread_id, capture_thread_id;
    uint32_t processor, stack_id;
    uint64_t timestamp;
    uint8_t activity[TL_GUID_SIZE], related_activity[TL_GUID_SIZE];
    uint32_t payload_size;
} plain_record;

typedef struct __attribute__((packed)) {
    uint16_t size, flags;
    uint64_t earliest, latest;
} block_header;

static uint64_t hash_payload(const tl_record *record) {
    return tl_hash_with(record->payload, record->size, 0);
}

void tl_note_last_events(tl_overlap *overlap, tl_bytes old_block) {
    tl_record_block records = tl_open_records(tl_cursor_of(old_block.data, old_block.size));
    for (tl_record record = {0}; tl_next_record(&records, &record);) {
        uint32_t *index = tl_map_at(&overlap->arena, &overlap->event_by_thread, record.capture_thread_id);
        if (index && *index == TL_NONE && TL_PUSH(&overlap->arena, &overlap->events, (tl_last_event){0}))
            *index = (uint32_t)overlap->events.count - 1;
        if (!index || *index == TL_NONE) return;
        overlap->events.items[*index] = (tl_last_event){record.timestamp, hash_payload(&record), false};
        overlap->end = TL_MAX(overlap->end, record.timestamp + TWIN_DELAY);
    }
}

// Each session reads the clock for itself, so the twin of a thread's last event may be a little later.
static bool is_repeated(tl_overlap *overlap, const tl_record *record) {
    uint32_t index = tl_map_get(&overlap->event_by_thread, record->capture_thread_id);
    tl_last_event *last = index == TL_NONE ? NULL : &overlap->events.items[index];
    if (!last || last->is_passed) return false;
    if (record->timestamp <= last->time) return true;
    last->is_passed = true;
    return record->timestamp - last->time <= TWIN_DELAY && hash_payload(record) == last->payload_hash;
}

static void add_record(tl_arena *arena, tl_text *copy, const tl_record *record) {
    uint32_t padding = (0 - record->size) % sizeof(uint32_t);
    plain_record plain = {.size = (uint32_t)(sizeof plain - sizeof plain.size) + record->size + padding,
                          .metadata_id = record->metadata_id,
                          .sequence_number = record->sequence_number,
                          .thread_id = record->thread_id,
                          .capture_thread_id = record->capture_thread_id,
                          .stack_id = record->stack_id,
                          .timestamp = record->timestamp,
                          .payload_size = record->size};
    if (record->activity) memcpy(plain.activity, record->activity, sizeof plain.activity);
    tl_text_add(arena, copy, &plain, sizeof plain);
    tl_text_add(arena, copy, record->payload, record->size);
    tl_text_add(arena, copy, "\0\0\0", padding);
}

tl_bytes tl_without_overlap(tl_overlap *overlap, tl_bytes new_block) {
    tl_record_block records = tl_open_records(tl_cursor_of(new_block.data, new_block.size));
    if (records.earliest >= overlap->end) return new_block;
    block_header header = {sizeof header, 0, records.earliest, records.latest};
    tl_text copy = {0};
    tl_text_add(&overlap->arena, &copy, &header, sizeof header);
    for (tl_record record = {0}; tl_next_record(&records, &record);)
        if (!is_repeated(overlap, &record)) add_record(&overlap->arena, &copy, &record);
    return (tl_bytes){(const uint8_t *)copy.items, copy.count};
}
