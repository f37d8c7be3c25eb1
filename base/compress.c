#include "base/compress.h"

#include "base/pipeline.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum {
    CHUNK_SIZE = 256 << 10,
    OUTPUT_STEP = 64 << 10,
    GZIP_LEVEL = 3, // The best of zlib's fast levels.
    GZIP_WINDOW = 16 + MAX_WBITS,
    GZIP_MEMORY_LEVEL = 8,
    GZIP_UNKNOWN_SYSTEM = 255,
    ZSTD_LEVEL = 3,
    RECORDS_WINDOW_LOG = 17,
    RECORDS_HASH_LOG = 10,
    RECORDS_SHORTEST_MATCH = 7
};

// Only the last chunk is not full. The compressing thread puts each chunk's output in `results`. The caller
// writes that output when it reuses the chunk, so only the caller's thread touches its arena and diag.
typedef struct {
    tl_output *into;
    tl_pipeline pipeline;
    tl_chunk *filling;
    tl_byte_array results[TL_PIPELINE_DEPTH];

    tl_diag thread_diag;
    tl_arena thread_arena;
    z_stream gzip;
    gz_header gzip_header;
    ZSTD_CCtx *zstd; // NULL for gzip.
    bool finished;
} compressor;

static bool compress_gzip(compressor *self, const tl_chunk *chunk, bool last, tl_byte_array *result) {
    self->gzip.next_in = chunk->bytes;
    self->gzip.avail_in = (uInt)chunk->size;
    do {
        if (!TL_RESERVE(&self->thread_arena, result, OUTPUT_STEP)) return false;
        self->gzip.next_out = result->items + result->count;
        self->gzip.avail_out = OUTPUT_STEP;
        int status = deflate(&self->gzip, last ? Z_FINISH : Z_NO_FLUSH);
        result->count += OUTPUT_STEP - self->gzip.avail_out;
        if (status == Z_STREAM_END || status == Z_STREAM_ERROR) return status == Z_STREAM_END;
    } while (!self->gzip.avail_out);
    return true;
}

static bool compress_zstd(compressor *self, const tl_chunk *chunk, bool last, tl_byte_array *result) {
    ZSTD_inBuffer input = {chunk->bytes, chunk->size, 0};
    for (bool more = true; more;) {
        if (!TL_RESERVE(&self->thread_arena, result, OUTPUT_STEP)) return false;
        ZSTD_outBuffer output = {result->items, result->capacity, result->count};
        size_t pending =
            ZSTD_compressStream2(self->zstd, &output, &input, last ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(pending)) return false;
        result->count = output.pos;
        more = last ? pending > 0 : input.pos < input.size;
    }
    return true;
}

static tl_byte_array *result_of(compressor *self, const tl_chunk *chunk) {
    return &self->results[chunk - self->pipeline.chunks];
}

static void *compress_chunks(void *context) {
    compressor *self = context;
    for (const tl_chunk *chunk; !self->finished && (chunk = tl_pipeline_receive(&self->pipeline));) {
        bool last = chunk->size < CHUNK_SIZE;
        if (!(self->zstd ? compress_zstd : compress_gzip)(self, chunk, last, result_of(self, chunk))) break;
        self->finished = last;
        tl_pipeline_release(&self->pipeline);
    }
    tl_pipeline_close(&self->pipeline);
    return NULL;
}

// With valid settings, zlib and zstd fail only when memory runs out.
static bool out_of_memory(const tl_output *into) {
    return tl_fail(into->arena->diag, TL_ERROR_OUT_OF_MEMORY,
                   "out of memory while compressing. Free some memory, or raise the limit.");
}

static void pass_on(compressor *self, tl_byte_array *result) {
    tl_write(self->into, result->items, result->count);
    result->count = 0;
}

static bool claim_chunk(compressor *self) {
    if (self->filling) return true;
    if (!(self->filling = tl_pipeline_claim(&self->pipeline))) return out_of_memory(self->into);
    pass_on(self, result_of(self, self->filling));
    return true;
}

static bool write_bytes(void *context, const uint8_t *bytes, size_t size) {
    compressor *self = context;
    while (size) {
        if (!claim_chunk(self)) return false;
        size_t part = TL_MIN(size, CHUNK_SIZE - self->filling->size);
        memcpy(self->filling->bytes + self->filling->size, bytes, part);
        self->filling->size += part;
        bytes += part;
        size -= part;
        if (self->filling->size < CHUNK_SIZE) break;
        tl_pipeline_send(&self->pipeline);
        self->filling = NULL;
    }
    return !self->into->stopped;
}

static bool release(compressor *self) {
    if (self->zstd)
        ZSTD_freeCCtx(self->zstd);
    else
        deflateEnd(&self->gzip);
    tl_arena_free(&self->thread_arena);
    return tl_output_close(self->into);
}

static bool finish(void *context, bool keep) {
    compressor *self = context;
    keep = keep && claim_chunk(self);
    if (keep) tl_pipeline_send(&self->pipeline);
    tl_pipeline_join(&self->pipeline);
    if (keep && !self->finished) keep = out_of_memory(self->into);
    for (size_t i = 0; keep && i < TL_PIPELINE_DEPTH; i++)
        pass_on(self, &self->results[(self->pipeline.sent + i) % TL_PIPELINE_DEPTH]);
    return release(self);
}

static bool set(ZSTD_CCtx *zstd, ZSTD_cParameter parameter, int value) {
    return !ZSTD_isError(ZSTD_CCtx_setParameter(zstd, parameter, value));
}

// Records resemble their neighbours most. So a small search window, which fits the L1 cache, is faster and
// still finds the best matches.
static bool tune_for_records(ZSTD_CCtx *zstd) {
    return set(zstd, ZSTD_c_strategy, ZSTD_fast) && set(zstd, ZSTD_c_windowLog, RECORDS_WINDOW_LOG) &&
           set(zstd, ZSTD_c_hashLog, RECORDS_HASH_LOG) && set(zstd, ZSTD_c_minMatch, RECORDS_SHORTEST_MATCH);
}

static bool start_library(compressor *self, tl_compression compression) {
    if (compression != TL_COMPRESSION_GZIP)
        return (self->zstd = ZSTD_createCCtx()) && set(self->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL) &&
               set(self->zstd, ZSTD_c_checksumFlag, 1) &&
               (compression == TL_COMPRESSION_ZSTD || tune_for_records(self->zstd));
    self->gzip_header.os = GZIP_UNKNOWN_SYSTEM; // zlib's default depends on the machine.
    return deflateInit2(&self->gzip, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY_LEVEL,
                        Z_DEFAULT_STRATEGY) == Z_OK &&
           deflateSetHeader(&self->gzip, &self->gzip_header) == Z_OK;
}

tl_output *tl_output_compressed(tl_output *into, tl_compression compression) {
    if (!into) return NULL;
    compressor *self = TL_NEW(into->arena, compressor, 1);
    if (!self) {
        tl_output_close(into);
        return NULL;
    }
    self->into = into;
    self->thread_arena = tl_arena_new(&self->thread_diag);
    if ((start_library(self, compression) || out_of_memory(into)) &&
        tl_pipeline_start(into->arena, &self->pipeline, CHUNK_SIZE, compress_chunks, self))
        return tl_output_to_sink(into->arena, (tl_sink){write_bytes, finish, self});
    release(self);
    return NULL;
}
