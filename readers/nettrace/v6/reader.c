#include "readers/nettrace/v6/reader.h"

#include "readers/nettrace/framing.h"
#include "readers/nettrace/pieces.h"

enum {
    VERSION_SIZE = 3 * sizeof(uint32_t),
    BLOCK_HEADER_SIZE = sizeof(uint32_t),
    SIZE_MASK = (1 << TL_BLOCK_KIND_SHIFT) - 1,
};

typedef struct {
    unsigned kind;
    tl_cursor contents;
    bool is_cut;
} block;

// The contents are valid until the stream is next filled. False if not even a header is left.
static bool take_block(tl_stream *stream, block *taken) {
    if (tl_stream_fill(stream, BLOCK_HEADER_SIZE) < BLOCK_HEADER_SIZE) return false;
    uint32_t header = tl_load_u32(stream->at);
    stream->at += BLOCK_HEADER_SIZE;
    size_t size = header & SIZE_MASK, available = tl_stream_fill(stream, size);
    *taken = (block){header >> TL_BLOCK_KIND_SHIFT, tl_cursor_of(stream->at, TL_MIN(size, available)),
                     available < size};
    stream->at += TL_MIN(size, available);
    return true;
}

// 0 for anything but a decimal number that fits.
static uint32_t number_in(tl_bytes text) {
    uint64_t number = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned digit = text.data[i] - (unsigned)'0';
        if (digit > 9 || (number = number * 10 + digit) > INT32_MAX) return 0;
    }
    return (uint32_t)number;
}

static bool read_trace_block(tl_block_reader *blocks, tl_cursor cursor) {
    tl_capture *capture = blocks->capture;
    if (!tl_read_trace_fields(blocks, &cursor)) return false;
    for (uint32_t pairs = tl_read_u32(&cursor); pairs && !cursor.failed; pairs--) {
        tl_bytes key = tl_read_counted_utf8(&cursor);
        uint32_t value = number_in(tl_read_counted_utf8(&cursor));
        if (tl_bytes_are(key, "ProcessId")) capture->process_id = value;
        if (tl_bytes_are(key, "HardwareThreadCount")) capture->processor_count = value;
        if (tl_bytes_are(key, "ExpectedCPUSamplingRate")) capture->sampling_interval_ns = value;
    }
    return !cursor.failed;
}

static tl_block_result read_block(tl_v6_reader *reader, const block *next) {
    if (next->kind == TL_EVENT_BLOCK) return tl_read_v6_events(reader, next->contents, next->is_cut);
    if (next->is_cut) return TL_BLOCK_READ; // No event follows that could use it.
    switch (next->kind) {
    case TL_METADATA_BLOCK: return tl_read_v6_metadata(reader, next->contents);
    case TL_SEQUENCE_POINT_BLOCK: return tl_read_v6_sequence_point(reader, next->contents);
    case TL_STACK_BLOCK: return tl_read_stack_block(reader->blocks, next->contents, false);
    case TL_THREAD_BLOCK: return tl_read_v6_threads(reader, next->contents);
    case TL_REMOVE_THREAD_BLOCK: return tl_read_v6_removed_threads(reader, next->contents);
    case TL_LABEL_BLOCK: return tl_read_v6_labels(reader, next->contents);
    case TL_TRACE_BLOCK: return TL_BLOCK_DAMAGED;
    default: return TL_BLOCK_READ; // A later minor version may add kinds.
    }
}

static bool frame_whole_block(tl_bytes bytes, uint64_t offset, tl_whole_block *whole) {
    (void)offset;
    tl_cursor cursor = tl_cursor_from(bytes, 0);
    uint32_t header = tl_read_u32(&cursor), size = header & SIZE_MASK, kind = header >> TL_BLOCK_KIND_SHIFT;
    *whole = (tl_whole_block){kind == TL_STACK_BLOCK ? tl_read_stack_block : NULL, kind,
                              tl_take_cursor(&cursor, size), BLOCK_HEADER_SIZE + size};
    return !cursor.failed && kind != TL_END_BLOCK;
}

static tl_block_result read_whole_block(void *reader, const tl_whole_block *whole) {
    return read_block(reader, &(block){whole->kind, whole->contents, false});
}

static bool account_for_block(tl_block_reader *blocks, const tl_whole_block *whole, tl_block_result result) {
    if (result == TL_BLOCK_DAMAGED) blocks->capture->damaged_bytes += whole->framed_size;
    if (result == TL_BLOCK_STOP) blocks->capture->cut_off = false;
    return result != TL_BLOCK_STOP;
}

static void read_blocks(tl_v6_reader *reader, tl_stream *stream) {
    tl_capture *capture = reader->blocks->capture;
    tl_piece_reading pieces = {frame_whole_block, read_whole_block, reader, .account = account_for_block};
    capture->cut_off = true;
    for (block next; tl_ok(reader->blocks->arena->diag);) {
        if (!tl_read_pieces(reader->blocks, stream, &pieces)) return;
        if (!take_block(stream, &next)) break;
        if (next.kind == TL_END_BLOCK) {
            // Version 6 has no marker to find the next block by. So everything after a false end marker, such
            // as a range of zeros, is lost.
            capture->damaged_bytes += tl_stream_read(stream, NULL, UINT64_MAX);
            capture->cut_off = next.is_cut;
            return;
        }
        tl_whole_block taken = {.framed_size = BLOCK_HEADER_SIZE + tl_left(&next.contents)};
        if (!account_for_block(reader->blocks, &taken, read_block(reader, &next))) return;
    }
    stream->at = stream->end;
}

bool tl_read_version_6(tl_block_reader *blocks, tl_stream *stream) {
    tl_capture *capture = blocks->capture;
    tl_diag *diag = blocks->arena->diag;
    capture->format_version = TL_NETTRACE_VERSION;
    tl_stream_read(stream, NULL, VERSION_SIZE);
    block first = {.is_cut = true};
    if (!take_block(stream, &first) || first.is_cut || first.kind != TL_TRACE_BLOCK ||
        !read_trace_block(blocks, first.contents))
        return tl_fail(diag, TL_ERROR_DAMAGED_INPUT,
                       "%s is %s in its nettrace header, before any event. Copy or record it again.",
                       stream->name, first.is_cut ? "cut off" : "damaged");
    tl_v6_reader reader = {.blocks = blocks, .default_process_id = capture->process_id};
    if (!capture->process_id) capture->process_id = blocks->readers->process_id;
    read_blocks(&reader, stream);
    return tl_ok(diag);
}
