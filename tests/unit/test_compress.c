#include "base/compress.h"
#include "tests/unit/unit.h"

#include <zlib.h>
#include <zstd.h>

// Around the sizes at which a chunk fills and the pipeline comes round.
static const size_t sizes[] = {0, 1, (256 << 10) - 1, 256 << 10, 1 << 20, (1 << 20) + 1, 1500000};

// Stretches of noise and of repetition in turn.
static uint8_t *sample_bytes(size_t size) {
    uint8_t *bytes = TL_NEW(test_arena(), uint8_t, size);
    uint64_t seed = size;
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)(i / 300000 % 2 ? i % 7 : test_random(&seed));
    return bytes;
}

static tl_byte_array compressed(const uint8_t *bytes, size_t size, size_t step, tl_compression compression) {
    tl_byte_array result = {0};
    tl_output *out = tl_output_compressed(tl_output_to_memory(test_arena(), &result), compression);
    for (size_t at = 0; at < size; at += step) {
        tl_write(out, bytes + at, TL_MIN(step, size - at));
        tl_output_flush(out);
    }
    CU_ASSERT(tl_output_close(out));
    return result;
}

static size_t expand(tl_byte_array packed, tl_compression compression, uint8_t *into, size_t room) {
    if (compression != TL_COMPRESSION_GZIP) return ZSTD_decompress(into, room, packed.items, packed.count);
    z_stream stream = {
        .next_in = packed.items, .avail_in = (uInt)packed.count, .next_out = into, .avail_out = (uInt)room};
    bool whole = inflateInit2(&stream, 16 + MAX_WBITS) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
    inflateEnd(&stream);
    return whole && !stream.avail_in ? stream.total_out : SIZE_MAX;
}

static void check_round_trips(tl_compression compression) {
    for (size_t i = 0; i < TL_COUNT_OF(sizes); i++) {
        uint8_t *bytes = sample_bytes(sizes[i]), *back = TL_NEW(test_arena(), uint8_t, sizes[i] + 1);
        tl_byte_array packed = compressed(bytes, sizes[i], 1 << 30, compression);
        CU_ASSERT_EQUAL(expand(packed, compression, back, sizes[i] + 1), sizes[i]);
        CU_ASSERT(memcmp(bytes, back, sizes[i]) == 0);
        tl_byte_array again = compressed(bytes, sizes[i], 1021, compression);
        CU_ASSERT(again.count == packed.count && memcmp(again.items, packed.items, packed.count) == 0);
    }
}

static void gzip_round_trips_and_ignores_how_it_is_written(void) {
    check_round_trips(TL_COMPRESSION_GZIP);
}

static void zstd_round_trips_and_ignores_how_it_is_written(void) {
    check_round_trips(TL_COMPRESSION_ZSTD);
    check_round_trips(TL_COMPRESSION_ZSTD_RECORDS);
}

static bool refuse(void *context, const uint8_t *bytes, size_t size) {
    (void)context, (void)bytes, (void)size;
    return tl_fail(test_arena()->diag, TL_ERROR_IO_ERROR, "the disk is full");
}

static bool count_discards(void *context, bool keep) {
    *(int *)context += !keep;
    return keep;
}

static void a_failed_write_stops_and_discards_the_output(void) {
    int discards = 0;
    tl_output *into = tl_output_to_sink(test_arena(), (tl_sink){refuse, count_discards, &discards});
    tl_output *out = tl_output_compressed(into, TL_COMPRESSION_ZSTD);
    tl_write(out, sample_bytes(3 << 20), 3 << 20);
    CU_ASSERT(out->stopped);
    CU_ASSERT_FALSE(tl_output_close(out));
    CU_ASSERT_EQUAL(discards, 1);
    CU_ASSERT_EQUAL(test_arena()->diag->error, TL_ERROR_IO_ERROR);
}

SUITE(compress) {
    RUN(gzip_round_trips_and_ignores_how_it_is_written);
    RUN(zstd_round_trips_and_ignores_how_it_is_written);
    RUN(a_failed_write_stops_and_discards_the_output);
}
