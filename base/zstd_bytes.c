#include "base/zstd_bytes.h"

#include <zstd.h>
#include <zstd_errors.h>

bool tl_zstd_compress(tl_arena *arena, tl_bytes plain, int level, tl_bytes *compressed) {
    size_t room = ZSTD_compressBound(plain.size);
    uint8_t *buffer = tl_block_resize(arena, NULL, room, 1);
    if (!buffer) return false;
    size_t size = ZSTD_compress(buffer, room, plain.data, plain.size, level);
    if (ZSTD_isError(size)) return tl_out_of_memory(arena->diag);
    *compressed = (tl_bytes){tl_block_resize(arena, buffer, size, 1), size};
    return compressed->data != NULL;
}

bool tl_zstd_decompress(tl_arena *arena, tl_bytes compressed, size_t limit, tl_bytes *plain) {
    unsigned long long size = ZSTD_getFrameContentSize(compressed.data, compressed.size);
    if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN || size > limit) return false;
    uint8_t *buffer = tl_block_resize(arena, NULL, (size_t)size, 1);
    if (!buffer) return false;
    *plain = (tl_bytes){buffer, (size_t)size};
    size_t written = ZSTD_decompress(buffer, plain->size, compressed.data, compressed.size);
    if (ZSTD_getErrorCode(written) == ZSTD_error_memory_allocation) return tl_out_of_memory(arena->diag);
    return written == plain->size;
}
