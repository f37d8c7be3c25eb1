#include "readers/nettrace/pieces.h"

#include "base/in_order.h"
#include "base/parallel.h"

enum {
    PIECE_SIZE = 256 << 10, // With its rows, it fits in a core's cache.
    LEAST_PIECES = 4,
    LEAST_PAUSE = 128 << 10, // Starting the threads again has a cost, which this bounds.
    MOST_THREADS = 8         // Delivery is a fifth of the work or more, so further ones would only wait.
};

typedef struct {
    tl_whole_block frame;
    tl_decoded_block events;
    tl_prepared_stack_block stacks;
} piece_block;

// One for each thread.
typedef struct {
    tl_diag diag;
    tl_arena arena;
    uint8_t *bytes;
    uint64_t offset; // In the stream.
    TL_ARRAY(piece_block) blocks;
    tl_event_batch events;
    tl_stack_batch stacks;
    char apart[128]; // Keeps two threads out of one cache line.
} piece;

typedef struct {
    tl_block_reader *reader;
    tl_stream *stream;
    const tl_piece_reading *reading;
    piece *pieces;
    uint64_t end; // Of the blocks that have been delivered.
    bool must_stop;
} piece_reader;

static bool can_read_pieces(const tl_block_reader *reader, const tl_stream *stream) {
    const tl_nettrace_readers *readers = reader->readers;
    return readers->may_use_threads && readers->stacks && !readers->stacks->most_frames &&
           !reader->capture->damaged_bytes &&
           tl_stream_left_in_file(stream) >= (uint64_t)LEAST_PIECES * PIECE_SIZE;
}

static bool take(void *context, size_t thread) {
    const piece_reader *self = context;
    piece *own = &self->pieces[thread];
    if (!own->bytes && !(own->bytes = tl_block_resize(&own->arena, NULL, PIECE_SIZE, 1))) return false;
    own->offset = tl_stream_offset(self->stream);
    own->blocks.count = 0;
    size_t size = tl_stream_read_directly(self->stream, own->bytes, PIECE_SIZE), used = 0;
    for (piece_block block = {0};
         self->reading->frame((tl_bytes){own->bytes + used, size - used}, own->offset + used, &block.frame) &&
         TL_PUSH(&own->arena, &own->blocks, block);)
        used += block.frame.framed_size;
    return tl_stream_go_back_to(self->stream, own->offset + used) && used;
}

static void prepare(void *context, size_t thread) {
    const piece_reader *self = context;
    const tl_block_reader *reader = self->reader;
    piece *own = &self->pieces[thread];
    own->events.rows.count = own->events.series.count = 0;
    own->stacks.stacks.count = own->stacks.numbers.count = 0;
    TL_EACH(piece_block, block, &own->blocks) {
        tl_cursor contents = block->frame.contents;
        if (block->frame.parse == tl_read_event_block)
            tl_decode_events(&own->events, contents, reader->start_ticks, &block->events);
        if (block->frame.parse == tl_read_stack_block)
            tl_prepare_stack_block(&own->stacks, contents, reader->capture->pointer_size, &block->stacks);
    }
}

static tl_block_result deliver(const piece_reader *self, piece *own, const piece_block *block) {
    tl_block_reader *reader = self->reader;
    if (!block->frame.parse) return self->reading->parse_own(self->reading->context, &block->frame);
    if (block->frame.parse == tl_read_event_block)
        return tl_route_events(reader, &own->events, &block->events, false);
    if (block->frame.parse == tl_read_stack_block)
        return tl_add_stack_block(reader, &own->stacks, &block->stacks);
    return block->frame.parse(reader, block->frame.contents, false);
}

static bool commit(void *context, size_t thread) {
    piece_reader *self = context;
    piece *own = &self->pieces[thread];
    tl_diag *diag = self->reader->arena->diag;
    self->must_stop = true;
    if (!tl_ok(&own->diag)) return tl_out_of_memory(diag);
    TL_EACH(const piece_block, block, &own->blocks) {
        if (!self->reading->account(self->reader, &block->frame, deliver(self, own, block))) return false;
        self->end += block->frame.framed_size;
    }
    // The front end expects to hear of progress on its own thread.
    if (!thread && self->stream->shows_progress)
        tl_progress(diag, "Reading", self->end, self->stream->position->total);
    self->must_stop = !tl_ok(diag);
    return !self->must_stop;
}

static bool read_pieces(tl_block_reader *reader, tl_stream *stream, const tl_piece_reading *reading) {
    size_t threads = tl_thread_count(reader->arena->diag);
    threads = TL_MIN(threads, MOST_THREADS);
    piece *pieces = TL_BLOCK(&reader->scratch, piece, threads);
    if (!pieces) return false;
    for (piece *each = pieces; each < pieces + threads; each++) {
        each->arena = tl_arena_new(&each->diag);
        each->events.arena = each->stacks.arena = &each->arena;
        each->stacks.is_alone = threads == 1;
    }
    piece_reader self = {reader, stream, reading, pieces, tl_stream_offset(stream), false};
    if (tl_stream_go_back_to(stream, self.end))
        tl_run_in_order(&(tl_ordered_work){&self, take, prepare, commit}, threads);
    tl_stream_go_back_to(stream, self.end);
    for (piece *each = pieces; each < pieces + threads; each++) {
        if (!tl_ok(&each->diag)) tl_out_of_memory(reader->arena->diag);
        tl_arena_free(&each->arena);
    }
    tl_block_free(&reader->scratch, pieces);
    return !self.must_stop && tl_ok(reader->arena->diag);
}

bool tl_read_pieces(tl_block_reader *reader, tl_stream *stream, tl_piece_reading *reading) {
    uint64_t start = tl_stream_offset(stream);
    if (start < reading->next_try || !can_read_pieces(reader, stream)) return true;
    bool goes_on = read_pieces(reader, stream, reading);
    // Some writers make nothing but huge blocks.
    bool was_worth_it = tl_stream_offset(stream) - start >= PIECE_SIZE;
    reading->pause = LEAST_PAUSE + (was_worth_it ? 0 : 2 * reading->pause);
    reading->next_try = tl_stream_offset(stream) + reading->pause;
    return goes_on;
}
