// The blocks that events refer to: metadata, threads and labels, and the sequence points that clear them.
#include "readers/nettrace/v6/reader.h"

enum {
    OPTION_KEYWORDS = 3,
    OPTION_LEVEL = 8,
    OPTION_VERSION = 9,
    LABEL_ACTIVITY = 1,
    LABEL_NAMED_NUMBER = 6,
    LABEL_VERSION = 10,
    LAST_LABEL = 0x80,
};

// What follows each kind of entry: a letter for each string (s), varint (v), or 1, 8 or 16 (g) bytes.
static const char *const option_shapes[] = {NULL, "1", NULL, "8", "s", "s", "ss", "g", "1", "1"};
static const char *const label_shapes[] = {NULL, "g", "g", "g", "8", "ss", "sv", "1", "8", "1", "1"};

// Returns the entry's number, if it has one. An entry has no size, so an unknown kind cannot be passed.
static uint64_t read_entry(tl_cursor *cursor, const char *const *shapes, size_t count, unsigned kind) {
    uint64_t number = 0;
    const char *shape = kind < count ? shapes[kind] : NULL;
    if (!shape) tl_cursor_fail(cursor);
    for (; shape && *shape; shape++) {
        if (*shape == 's') tl_read_counted_utf8(cursor);
        if (*shape == 'g') tl_take(cursor, 2 * sizeof(uint64_t));
        if (*shape == 'v') number = tl_read_varint(cursor);
        if (*shape == '1') number = tl_read_u8(cursor);
        if (*shape == '8') number = tl_read_u64(cursor);
    }
    return number;
}

static tl_block_result read_metadata_row(tl_block_reader *blocks, tl_cursor row) {
    tl_event_type type = {.has_compact_fields = true};
    uint32_t metadata_id = (uint32_t)tl_read_varint(&row);
    tl_bytes provider_name = tl_read_counted_utf8(&row);
    type.id = (uint32_t)tl_read_varint(&row);
    tl_bytes name = tl_read_counted_utf8(&row);
    const uint8_t *fields = row.at;
    for (unsigned count = tl_read_u16(&row); count && !row.failed; count--) tl_take_row(&row);
    size_t fields_size = (size_t)(row.at - fields);
    tl_cursor options = tl_take_row(&row);
    while (tl_left(&options)) {
        unsigned kind = tl_read_u8(&options);
        uint64_t number = read_entry(&options, option_shapes, TL_COUNT_OF(option_shapes), kind);
        if (kind == OPTION_KEYWORDS) type.keywords = number;
        if (kind == OPTION_LEVEL) type.level = (uint32_t)number;
        if (kind == OPTION_VERSION) type.version = (uint32_t)number;
    }
    if (options.failed) return TL_BLOCK_DAMAGED;
    type.provider_name = tl_copy(blocks->arena, provider_name.data, provider_name.size);
    type.name = tl_copy(blocks->arena, name.data, name.size);
    type.fields = (tl_bytes){(const uint8_t *)tl_copy(blocks->arena, fields, fields_size), fields_size};
    return tl_ok(blocks->arena->diag) && tl_add_route(blocks, metadata_id, type) ? TL_BLOCK_READ
                                                                                 : TL_BLOCK_STOP;
}

tl_block_result tl_read_v6_metadata(tl_v6_reader *reader, tl_cursor block) {
    tl_block_result result = tl_take_row(&block).failed ? TL_BLOCK_DAMAGED : TL_BLOCK_READ; // The header.
    while (result == TL_BLOCK_READ && tl_left(&block))
        result = read_metadata_row(reader->blocks, tl_take_row(&block));
    return result;
}

// Writers define a thread again after each sequence point, mostly under the same name.
static bool name_thread(tl_v6_reader *reader, tl_thread_row thread, tl_bytes name) {
    tl_block_reader *blocks = reader->blocks;
    uint32_t *known =
        tl_map_at(&blocks->scratch, &reader->name_by_thread, tl_pair(thread.process_id, (uint32_t)thread.id));
    if (!known) return false;
    const char *old = *known == TL_NONE ? "" : blocks->capture->named_threads.items[*known].name;
    if (tl_bytes_are(name, old)) return true;
    *known = (uint32_t)blocks->capture->named_threads.count;
    const char *copy = tl_copy(blocks->arena, name.data, name.size);
    return copy && TL_PUSH(blocks->arena, &blocks->capture->named_threads,
                           (tl_named_thread){thread.id, thread.process_id, copy});
}

static tl_block_result read_thread_row(tl_v6_reader *reader, tl_cursor row) {
    tl_arena *scratch = &reader->blocks->scratch;
    uint64_t index = tl_read_varint(&row);
    tl_thread_row thread = {.process_id = reader->default_process_id};
    tl_bytes name = {0};
    while (tl_left(&row)) {
        switch (tl_read_u8(&row)) {
        case TL_THREAD_NAME: name = tl_read_counted_utf8(&row); break;
        case TL_THREAD_PROCESS_ID: thread.process_id = (uint32_t)tl_read_varint(&row); break;
        case TL_THREAD_ID: thread.id = tl_read_varint(&row); break;
        case TL_THREAD_KEY_VALUE:
            tl_read_counted_utf8(&row);
            tl_read_counted_utf8(&row);
            break;
        default: tl_cursor_fail(&row);
        }
    }
    if (row.failed) return TL_BLOCK_DAMAGED;
    bool ok = tl_map_put(scratch, &reader->thread_by_index, index, (uint32_t)reader->threads.count) &&
              TL_PUSH(scratch, &reader->threads, thread) &&
              tl_map_put(scratch, &reader->blocks->last_sequence_numbers, index, 0) &&
              (!name.size || name_thread(reader, thread, name));
    return ok ? TL_BLOCK_READ : TL_BLOCK_STOP;
}

tl_block_result tl_read_v6_threads(tl_v6_reader *reader, tl_cursor block) {
    tl_block_result result = TL_BLOCK_READ;
    while (result == TL_BLOCK_READ && tl_left(&block)) result = read_thread_row(reader, tl_take_row(&block));
    return result;
}

// A thread's index and the last sequence number that it used.
static tl_block_result read_last_number(tl_v6_reader *reader, tl_cursor *block, bool remove) {
    uint64_t index = tl_read_varint(block);
    uint32_t number = (uint32_t)tl_read_varint(block);
    if (block->failed || tl_map_get(&reader->thread_by_index, index) == TL_NONE) return TL_BLOCK_DAMAGED;
    bool ok = tl_reach_sequence_number(reader->blocks, index, number) &&
              (!remove || tl_map_put(&reader->blocks->scratch, &reader->thread_by_index, index, TL_NONE));
    return ok ? TL_BLOCK_READ : TL_BLOCK_STOP;
}

tl_block_result tl_read_v6_removed_threads(tl_v6_reader *reader, tl_cursor block) {
    tl_block_result result = TL_BLOCK_READ;
    while (result == TL_BLOCK_READ && tl_left(&block)) result = read_last_number(reader, &block, true);
    return result;
}

// Until 2026, collect-linux wrote the version as a number named "Version", and without the zigzag encoding.
static bool is_version(unsigned kind, tl_cursor entry) {
    return kind == LABEL_VERSION ||
           (kind == LABEL_NAMED_NUMBER && tl_bytes_are(tl_read_counted_utf8(&entry), "Version"));
}

static bool keep_activity(tl_v6_reader *reader, uint32_t list, const uint8_t *id) {
    tl_arena *scratch = &reader->blocks->scratch;
    if (!TL_RESERVE(scratch, &reader->activities, TL_GUID_SIZE) ||
        !tl_map_put(scratch, &reader->activity_by_label_list, list, (uint32_t)reader->activities.count))
        return false;
    memcpy(reader->activities.items + reader->activities.count, id, TL_GUID_SIZE);
    reader->activities.count += TL_GUID_SIZE;
    return true;
}

const uint8_t *tl_activity_of_labels(const tl_v6_reader *reader, uint32_t list) {
    uint32_t start = tl_map_get(&reader->activity_by_label_list, list);
    return start == TL_NONE ? NULL : reader->activities.items + start;
}

// Of all labels, only the version and the activity are of use.
tl_block_result tl_read_v6_labels(tl_v6_reader *reader, tl_cursor block) {
    uint32_t list = tl_read_u32(&block);
    for (uint32_t left = tl_read_u32(&block); left && !block.failed;) {
        unsigned tag = tl_read_u8(&block), kind = tag & (LAST_LABEL - 1);
        bool has_version = is_version(kind, block);
        const uint8_t *value = block.at;
        uint64_t number = read_entry(&block, label_shapes, TL_COUNT_OF(label_shapes), kind);
        if (kind == LABEL_ACTIVITY && !block.failed && !keep_activity(reader, list, value))
            return TL_BLOCK_STOP;
        if (has_version && number <= UINT8_MAX && !block.failed &&
            !tl_map_put(&reader->blocks->scratch, &reader->version_by_label_list, list, (uint32_t)number))
            return TL_BLOCK_STOP;
        if (tag & LAST_LABEL) list++, left--;
    }
    return block.failed ? TL_BLOCK_DAMAGED : TL_BLOCK_READ;
}

tl_block_result tl_read_v6_sequence_point(tl_v6_reader *reader, tl_cursor block) {
    tl_block_reader *blocks = reader->blocks;
    blocks->stacks.count = 0;
    tl_map_release(&blocks->scratch, &reader->version_by_label_list);
    tl_map_release(&blocks->scratch, &reader->activity_by_label_list);
    reader->activities.count = 0;
    tl_read_u64(&block); // The time.
    uint32_t flags = tl_read_u32(&block), count = tl_read_u32(&block);
    tl_block_result result = block.failed ? TL_BLOCK_DAMAGED : TL_BLOCK_READ;
    for (; count && result == TL_BLOCK_READ; count--) result = read_last_number(reader, &block, false);
    if (result != TL_BLOCK_READ) return result;
    if (flags & TL_FORGET_THREADS) {
        tl_map_release(&blocks->scratch, &reader->thread_by_index);
        reader->threads.count = 0;
    }
    if (flags & TL_FORGET_METADATA) tl_map_release(&blocks->scratch, &blocks->route_by_metadata_id);
    return tl_announce_sequence_point(blocks);
}
