#include "readers/input/decompress.h"

#include "base/pipeline.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    CHUNK_SIZE = 256 << 10,
    GZIP_FRAMING = 16 + MAX_WBITS,
    LONG_WINDOW_LOG = 31,
    // The start of a zstd frame: its magic number, its flags and the size of its window.
    FRAME_FLAGS = 4,
    FRAME_WINDOW,
    FRAME_START,
    NO_WINDOW = 0x20, // A flag: the content's size stands for the window's.
    LEAST_WINDOW_LOG = 10,
    WINDOW_LOG_SHIFT = 3
};

typedef struct {
    tl_stream *compressed;
    ZSTD_DCtx *zstd; // NULL for gzip.
    z_stream gzip;
    int window_log; // Of the largest zstd window.
    bool inside_frame;
    const char *problem; // Written by the thread before it closes the pipeline.
    tl_pipeline pipeline;
    tl_chunk *current;
    size_t consumed;
} decompressor;

// `zstd --long` declares a window of up to 2 GB even for a small input, and the decoder would reserve all of
// it. So we declare a smaller window, which still holds the most that the file may unpack to.
static void narrow_window(const decompressor *state, ZSTD_inBuffer *in, uint8_t start[FRAME_START]) {
    if (state->inside_frame || in->size < FRAME_START ||
        memcmp(in->src, "\x28\xb5\x2f\xfd", FRAME_FLAGS) != 0)
        return;
    memcpy(start, in->src, FRAME_START);
    uint8_t widest = (uint8_t)((state->window_log - LEAST_WINDOW_LOG) << WINDOW_LOG_SHIFT);
    if (!(start[FRAME_FLAGS] & NO_WINDOW)) start[FRAME_WINDOW] = TL_MIN(start[FRAME_WINDOW], widest);
    *in = (ZSTD_inBuffer){start, FRAME_START, 0};
}

// A step moves what it can from the input's window into the chunk.
static void step_zstd(decompressor *state, size_t available, tl_chunk *chunk) {
    ZSTD_inBuffer in = {state->compressed->at, available, 0};
    ZSTD_outBuffer out = {chunk->bytes, CHUNK_SIZE, chunk->size};
    uint8_t start[FRAME_START];
    narrow_window(state, &in, start);
    size_t result = ZSTD_decompressStream(state->zstd, &out, &in);
    if (ZSTD_isError(result)) state->problem = ZSTD_getErrorName(result);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        state->compressed->position->failure = TL_ERROR_OUT_OF_MEMORY;
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
        state->compressed->position->failure = TL_ERROR_LIMIT_EXCEEDED;
    state->inside_frame = result != 0;
    state->compressed->at += in.pos;
    chunk->size = out.pos;
}

static void step_gzip(decompressor *state, size_t available, tl_chunk *chunk) {
    z_stream *gzip = &state->gzip;
    gzip->next_in = state->compressed->at;
    gzip->avail_in = (uInt)TL_MIN(available, CHUNK_SIZE);
    gzip->next_out = chunk->bytes + chunk->size;
    gzip->avail_out = (uInt)(CHUNK_SIZE - chunk->size);
    int result = inflate(gzip, Z_NO_FLUSH);
    state->compressed->at = gzip->next_in;
    chunk->size = CHUNK_SIZE - gzip->avail_out;
    state->inside_frame = result != Z_STREAM_END;
    if (result == Z_MEM_ERROR) state->compressed->position->failure = TL_ERROR_OUT_OF_MEMORY;
    if (result == Z_STREAM_END)
        inflateReset(gzip);
    else if (result != Z_OK && result != Z_BUF_ERROR)
        state->problem = gzip->msg ? gzip->msg : zError(result);
}

// False at the end of the data.
static bool fill_chunk(decompressor *state, tl_chunk *chunk) {
    while (chunk->size < CHUNK_SIZE && !state->problem) {
        size_t available = tl_stream_fill(state->compressed, state->inside_frame ? 1 : FRAME_START),
               before = chunk->size;
        // Some tools pad the last frame with zeros.
        if (!state->inside_frame && (!available || *state->compressed->at == 0)) return false;
        (state->zstd ? step_zstd : step_gzip)(state, available, chunk);
        if (!available && chunk->size == before && state->inside_frame) state->problem = TL_ENDS_EARLY;
    }
    return !state->problem;
}

static void *decompress(void *context) {
    decompressor *state = context;
    bool more = true;
    for (tl_chunk *chunk; more && (chunk = tl_pipeline_claim(&state->pipeline));) {
        more = fill_chunk(state, chunk);
        if (!tl_count_unpacked(state->compressed->position, chunk->size)) break;
        if (chunk->size) tl_pipeline_send(&state->pipeline);
    }
    tl_pipeline_close(&state->pipeline);
    return NULL;
}

static size_t read_decompressed(tl_stream *stream, uint8_t *buffer, size_t capacity) {
    decompressor *state = stream->source;
    if (!state->current) state->current = tl_pipeline_receive(&state->pipeline);
    if (!state->current) {
        if (!state->problem) return 0;
        return tl_stream_problem(stream, "its %s data is damaged (%s)", state->zstd ? "zstd" : "gzip",
                                 state->problem);
    }
    size_t size = TL_MIN(capacity, state->current->size - state->consumed);
    memcpy(buffer, state->current->bytes + state->consumed, size);
    state->consumed += size;
    if (state->consumed == state->current->size) {
        tl_pipeline_release(&state->pipeline);
        state->current = NULL;
        state->consumed = 0;
    }
    return size;
}

static void free_codec(decompressor *state) {
    if (state->zstd)
        ZSTD_freeDCtx(state->zstd);
    else
        inflateEnd(&state->gzip);
}

tl_stream *tl_decompress_begin(tl_arena *arena, tl_stream *compressed, tl_codec codec) {
    decompressor *state = TL_NEW(arena, decompressor, 1);
    tl_stream *stream = state ? tl_stream_new(arena, compressed->name, read_decompressed, state) : NULL;
    if (!stream) return NULL;
    stream->position = compressed->position;
    state->compressed = compressed;
    if (codec == TL_CODEC_ZSTD) state->zstd = ZSTD_createDCtx();
    if (codec == TL_CODEC_ZSTD ? !state->zstd : inflateInit2(&state->gzip, GZIP_FRAMING) != Z_OK) {
        tl_out_of_memory(arena->diag);
        return NULL;
    }
    state->window_log = LONG_WINDOW_LOG;
    while (UINT64_C(1) << (state->window_log - 1) >= tl_most_unpacked(stream->position)) state->window_log--;
    if (state->zstd) ZSTD_DCtx_setParameter(state->zstd, ZSTD_d_windowLogMax, state->window_log);
    if (tl_pipeline_start(arena, &state->pipeline, CHUNK_SIZE, decompress, state)) return stream;
    free_codec(state);
    return NULL;
}

void tl_decompress_end(tl_stream *stream) {
    decompressor *state = stream->source;
    tl_pipeline_join(&state->pipeline);
    free_codec(state);
}
