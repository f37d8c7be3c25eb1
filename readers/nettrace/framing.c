#include "readers/nettrace/framing.h"

#include "base/os/strings.h"
#include "base/os/time.h"
#include "base/units.h"
#include "readers/nettrace/pieces.h"

#define SERIALIZATION "\x14\0\0\0!FastSerialization.1"
#define OBJECT_START "\x05\x05\x01"

enum {
    TAG_NULL = 1,
    TAG_BEGIN = 5,
    TAG_END = 6,
    OLDEST_VERSION = 4,
    NEWEST_VERSION = 5,
    BLOCK_VERSION = 2,
    LONGEST_NAME = 32,
    LONGEST_OPENING = 3 + 12 + LONGEST_NAME + 1 + 4,
    LONGEST_CLOSING = 3 + 1 + 2, // Padding, the end tag, and enough to see what follows.
    HEADER_SIZE = 160,
    TRACE_FIELDS_SIZE = 36,
    LARGEST_BLOCK = 256 << 20, // Runtimes write about 100 KB.
    LOOK_AHEAD = 4 << 20,
    MOST_LOOKS_AHEAD = 200, // After so many damaged places, the stacks before each are simply given up.
};

typedef struct {
    uint32_t version, oldest_reader;
    tl_bytes name;
} object_type;

typedef struct {
    tl_block_parser parse; // NULL for a kind that we do not know.
    size_t opening_size;
    uint32_t size;
} block_frame;

static bool take_literal(tl_cursor *cursor, const char *bytes, size_t size) {
    const uint8_t *taken = tl_take(cursor, size);
    return taken && memcmp(taken, bytes, size) == 0;
}

static bool read_object_type(tl_cursor *cursor, object_type *type) {
    if (!take_literal(cursor, OBJECT_START, strlen(OBJECT_START))) return false;
    type->version = tl_read_u32(cursor);
    type->oldest_reader = tl_read_u32(cursor);
    type->name.size = tl_read_u32(cursor);
    if (type->name.size > LONGEST_NAME) return false;
    type->name.data = tl_take(cursor, type->name.size);
    return tl_read_u8(cursor) == TAG_END;
}

static int64_t read_utc(tl_cursor *cursor) {
    struct tm date = {0};
    date.tm_year = tl_read_u16(cursor) - 1900;
    date.tm_mon = tl_read_u16(cursor) - 1;
    tl_read_u16(cursor); // The day of the week.
    date.tm_mday = tl_read_u16(cursor);
    date.tm_hour = tl_read_u16(cursor);
    date.tm_min = tl_read_u16(cursor);
    date.tm_sec = tl_read_u16(cursor);
    int64_t milliseconds = tl_read_u16(cursor), seconds = tl_os_unix_seconds(date);
    return seconds < 0 || seconds > UINT32_MAX ? 0 : seconds * TL_NS_PER_SECOND + milliseconds * TL_NS_PER_MS;
}

bool tl_read_trace_fields(tl_block_reader *reader, tl_cursor *cursor) {
    // Times go on counting from the first segment's start.
    if (reader->is_past_first_segment) return tl_take(cursor, TRACE_FIELDS_SIZE);
    tl_capture *capture = reader->capture;
    capture->start_unix_ns = read_utc(cursor);
    reader->start_ticks = tl_read_i64(cursor);
    reader->ticks_per_second = tl_read_i64(cursor);
    capture->pointer_size = tl_read_u32(cursor);
    if (reader->ticks_per_second <= 0 || (capture->pointer_size != 4 && capture->pointer_size != 8))
        return false;
    capture->start_clock_ns = tl_ticks_to_ns(reader, reader->start_ticks);
    return true;
}

static void pass_to_tap(const tl_block_reader *reader, tl_raw_kind kind, const uint8_t *bytes, size_t size) {
    const tl_block_tap *tap = &reader->readers->tap;
    if (tap->take) tap->take(tap->context, kind, (tl_bytes){bytes, size});
}

static tl_raw_kind kind_of(const tl_whole_block *block) {
    if (block->parse == tl_read_event_block) return TL_RAW_EVENTS;
    if (block->parse == tl_read_stack_block) return TL_RAW_STACKS;
    return block->parse == tl_read_metadata_block ? TL_RAW_METADATA : TL_RAW_SEQUENCE_POINT;
}

static bool read_header(tl_block_reader *reader, tl_stream *stream) {
    tl_capture *capture = reader->capture;
    tl_diag *diag = reader->arena->diag;
    size_t available = tl_stream_fill(stream, HEADER_SIZE);
    tl_cursor cursor = tl_cursor_of(stream->at, available);
    object_type type = {0};
    bool ok = take_literal(&cursor, SERIALIZATION, sizeof SERIALIZATION - 1) &&
              read_object_type(&cursor, &type) && tl_bytes_are(type.name, "Trace");
    if (ok && (type.version < OLDEST_VERSION || type.oldest_reader > NEWEST_VERSION))
        return tl_fail(diag, TL_ERROR_UNSUPPORTED_FORMAT,
                       "%s is nettrace version %u, which tracelift does not read. Open it in PerfView, or "
                       "look for a newer tracelift.",
                       stream->name, type.version);
    capture->format_version = type.version;
    ok = ok && tl_read_trace_fields(reader, &cursor);
    capture->process_id = tl_read_u32(&cursor);
    capture->processor_count = tl_read_u32(&cursor);
    if (capture->processor_count == UINT16_MAX)
        capture->processor_count = 0; // NativeAOT does not count them.
    capture->sampling_interval_ns = tl_read_u32(&cursor);
    if (!ok || tl_read_u8(&cursor) != TAG_END)
        return tl_fail(diag, TL_ERROR_DAMAGED_INPUT,
                       "%s is %s in its nettrace header, before any event. Copy or record it again.",
                       stream->name, cursor.failed ? "cut off" : "damaged");
    pass_to_tap(reader, TL_RAW_HEADER, stream->at, (size_t)(cursor.at - stream->at));
    stream->at = cursor.at;
    return true;
}

static bool read_frame(tl_cursor *cursor, block_frame *frame) {
    const uint8_t *start = cursor->at;
    object_type type;
    if (!read_object_type(cursor, &type)) return false;
    *frame = (block_frame){.size = tl_read_u32(cursor)};
    frame->opening_size = (size_t)(cursor->at - start);
    if (type.oldest_reader > BLOCK_VERSION)
        frame->parse = NULL;
    else if (tl_bytes_are(type.name, "EventBlock"))
        frame->parse = tl_read_event_block;
    else if (tl_bytes_are(type.name, "StackBlock"))
        frame->parse = tl_read_stack_block;
    else if (tl_bytes_are(type.name, "MetadataBlock"))
        frame->parse = tl_read_metadata_block;
    else if (tl_bytes_are(type.name, "SPBlock"))
        frame->parse = tl_read_sequence_point;
    return !cursor->failed && frame->size <= LARGEST_BLOCK;
}

// The first known block that opens in the bytes, or NULL.
static const uint8_t *find_frame(const uint8_t *at, const uint8_t *end, block_frame *frame) {
    for (; (at = tl_find_bytes(at, (size_t)(end - at), OBJECT_START, strlen(OBJECT_START))); at++) {
        tl_cursor cursor = tl_cursor_of(at, (size_t)(end - at));
        if (read_frame(&cursor, frame) && frame->parse) return at;
    }
    return NULL;
}

static size_t padding_at(uint64_t offset) {
    return (size_t)(0 - offset) & 3;
}

// Where the contents of the block that the bytes begin with start, or 0 if it does not end where it says.
static size_t start_of_contents(tl_bytes bytes, uint64_t offset, const block_frame *frame,
                                bool follows_damage) {
    const uint8_t *at = bytes.data;
    size_t available = bytes.size, padding = padding_at(offset + frame->opening_size);
    size_t end = frame->opening_size + padding + frame->size;
    // Bytes that were dropped or inserted shift the alignment of all that follows. Then only the next block's
    // opening, or the end of the stream, proves where this one ends.
    for (size_t shifted = 0; follows_damage && shifted < 4; shifted++) {
        size_t next = end - padding + shifted + 1;
        if (next >= available || at[next - 1] != TAG_END) continue;
        if (at[next] == TAG_BEGIN || (at[next] == TAG_NULL && next + 1 == available))
            return frame->opening_size + shifted;
    }
    return end < available && at[end] == TAG_END ? frame->opening_size + padding : 0;
}

static size_t find_contents(const tl_block_reader *reader, const tl_stream *stream, const uint8_t *at,
                            const block_frame *frame) {
    return start_of_contents((tl_bytes){at, (size_t)(stream->end - at)},
                             tl_stream_offset(stream) + (size_t)(at - stream->at), frame,
                             reader->capture->damaged_bytes);
}

static tl_whole_block whole_block(const uint8_t *at, size_t start, const block_frame *frame) {
    return (tl_whole_block){frame->parse, 0, tl_cursor_of(at + start, frame->size), start + frame->size + 1};
}

// One of a known kind, which would be framed alike whether or not damage came before it.
static bool frame_whole_block(tl_bytes bytes, uint64_t offset, tl_whole_block *block) {
    tl_cursor cursor = tl_cursor_of(bytes.data, bytes.size);
    block_frame frame;
    if (!read_frame(&cursor, &frame) || !frame.parse ||
        bytes.size <= frame.opening_size + frame.size + LONGEST_CLOSING)
        return false;
    size_t start = start_of_contents(bytes, offset, &frame, false);
    if (!start || start != start_of_contents(bytes, offset, &frame, true)) return false;
    *block = whole_block(bytes.data, start, &frame);
    return true;
}

static bool account_for_block(tl_block_reader *reader, const tl_whole_block *block, tl_block_result result) {
    if (result == TL_BLOCK_READ)
        pass_to_tap(reader, kind_of(block), block->contents.at, tl_left(&block->contents));
    if (result == TL_BLOCK_DAMAGED) reader->capture->damaged_bytes += block->framed_size;
    if (block->parse == tl_read_stack_block) reader->stack_bytes += tl_left(&block->contents);
    if (block->parse == tl_read_sequence_point) reader->stack_bytes = 0;
    return result != TL_BLOCK_STOP;
}

// Whether the stacks that were read before a damaged place are still valid after it. Stack ids restart at
// each sequence point, so if the damage hid one, later events would get the wrong stacks. We keep the stacks
// if the next stack block continues the ids, and the skipped bytes are too few to have defined all those ids
// again.
static bool stacks_survive(const tl_block_reader *reader, tl_stream *stream, uint64_t skipped) {
    if (skipped >= reader->stack_bytes) return false;
    tl_stream_fill(stream, LOOK_AHEAD);
    block_frame frame;
    for (const uint8_t *at = stream->at; (at = find_frame(at, stream->end, &frame)); at++) {
        if (frame.parse == tl_read_sequence_point) break;
        size_t start = frame.parse == tl_read_stack_block ? find_contents(reader, stream, at, &frame) : 0;
        if (!start) continue;
        tl_cursor contents = tl_cursor_of(at + start, frame.size);
        return tl_read_u32(&contents) - (reader->first_stack_id + (uint32_t)reader->stacks.count) <=
               skipped / sizeof(uint32_t);
    }
    return true;
}

// Moves to the next block that opens properly. False if there is none.
static bool skip_damage(tl_block_reader *reader, tl_stream *stream) {
    uint64_t start = tl_stream_offset(stream);
    const uint8_t *found = NULL;
    block_frame frame;
    for (stream->at++; !found && tl_stream_fill(stream, 2 * (size_t)LONGEST_OPENING);) {
        found = find_frame(stream->at, stream->end, &frame);
        stream->at = found ? found : stream->end - (stream->ended ? 0 : LONGEST_OPENING);
    }
    uint64_t skipped = tl_stream_offset(stream) - start;
    reader->capture->damaged_bytes += skipped;
    if (found && reader->stacks.count &&
        (reader->looks_ahead++ >= MOST_LOOKS_AHEAD || !stacks_survive(reader, stream, skipped)))
        reader->stacks.count = 0;
    return found;
}

// Reads the whole records of a block that the stream ends in. Returns false if the stream is not cut off, and
// the block's size is damaged instead.
static bool read_cut_block(tl_block_reader *reader, tl_stream *stream, const block_frame *frame) {
    block_frame later;
    size_t start = frame->opening_size + padding_at(tl_stream_offset(stream) + frame->opening_size);
    size_t available = (size_t)(stream->end - stream->at);
    if (available > start + frame->size || find_frame(stream->at + 1, stream->end, &later)) return false;
    if (frame->parse && available > start &&
        frame->parse(reader, tl_cursor_of(stream->at + start, available - start), true) == TL_BLOCK_DAMAGED)
        reader->capture->damaged_bytes += available;
    stream->at = stream->end;
    return true;
}

typedef enum {
    GOES_ON,
    HAS_ENDED,
    IS_CUT_OFF,
    IS_STOPPED
} reading_state;

static reading_state read_block(tl_block_reader *reader, tl_stream *stream) {
    size_t available = tl_stream_fill(stream, LONGEST_OPENING);
    if (available == 1 && *stream->at == TAG_NULL) return HAS_ENDED;
    tl_cursor cursor = tl_cursor_of(stream->at, available);
    block_frame frame;
    bool framed = read_frame(&cursor, &frame);
    if (!framed && cursor.failed) return IS_CUT_OFF;
    if (framed) tl_stream_fill(stream, frame.opening_size + frame.size + LONGEST_CLOSING);
    size_t start = framed ? find_contents(reader, stream, stream->at, &frame) : 0;
    if (!start && framed && read_cut_block(reader, stream, &frame)) return IS_CUT_OFF;
    if (!start) return skip_damage(reader, stream) ? GOES_ON : IS_CUT_OFF;
    tl_whole_block block = whole_block(stream->at, start, &frame);
    tl_block_result result = block.parse ? block.parse(reader, block.contents, false) : TL_BLOCK_DAMAGED;
    if (!account_for_block(reader, &block, result)) return IS_STOPPED;
    stream->at += block.framed_size;
    return GOES_ON;
}

static void read_blocks(tl_block_reader *reader, tl_stream *stream) {
    reading_state state = GOES_ON;
    reader->stack_bytes = 0;
    tl_piece_reading pieces = {frame_whole_block, .account = account_for_block};
    while (state == GOES_ON && tl_ok(reader->arena->diag))
        state = tl_read_pieces(reader, stream, &pieces) ? read_block(reader, stream) : IS_STOPPED;
    reader->capture->cut_off = state == GOES_ON || state == IS_CUT_OFF;
    if (state != IS_STOPPED) stream->at = stream->end;
}

bool tl_read_framed_objects(tl_block_reader *reader, tl_stream *stream) {
    if (!read_header(reader, stream)) return false;
    read_blocks(reader, stream);
    return tl_ok(reader->arena->diag);
}
