// zstd for bytes that are in memory whole. For streams, see base/compress.h.
#pragma once

#include "base/array.h"
#include "base/cursor.h"

// `level` is zstd's. False when there is no memory.
bool tl_zstd_compress(tl_arena *arena, tl_bytes plain, int level, tl_bytes *compressed);
// False when the bytes are damaged or hold over `limit` bytes, which is no error, or there is no memory.
bool tl_zstd_decompress(tl_arena *arena, tl_bytes compressed, size_t limit, tl_bytes *plain);

// Appends what tl_read_varint() reads. False when there is no memory.
static inline bool tl_put_varint(tl_arena *arena, tl_byte_array *bytes, uint64_t value) {
    const size_t longest = 10;
    if (!TL_RESERVE(arena, bytes, longest)) return false;
    for (; value >= 0x80; value >>= 7) bytes->items[bytes->count++] = (uint8_t)(value | 0x80);
    bytes->items[bytes->count++] = (uint8_t)value;
    return true;
}
