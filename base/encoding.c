#include "base/encoding.h"

#include "base/text.h"

static bool skip_mark(tl_bytes *file, const char *mark) {
    size_t size = strlen(mark);
    if (file->size < size || memcmp(file->data, mark, size) != 0) return false;
    *file = (tl_bytes){file->data + size, file->size - size};
    return true;
}

static bool decode_little_endian(tl_arena *arena, tl_bytes utf16, tl_bytes *text) {
    tl_text decoded = {0};
    if (!tl_text_add_utf16(arena, &decoded, utf16)) return false;
    *text = (tl_bytes){(const uint8_t *)decoded.items, decoded.count};
    return true;
}

static bool decode_big_endian(tl_arena *arena, tl_bytes utf16, tl_bytes *text) {
    size_t size = utf16.size - utf16.size % 2;
    uint8_t *swapped = TL_BLOCK(arena, uint8_t, size);
    if (!swapped) return false;
    for (size_t i = 0; i < size; i++) swapped[i] = utf16.data[i ^ 1];
    bool ok = decode_little_endian(arena, (tl_bytes){swapped, size}, text);
    tl_block_free(arena, swapped);
    return ok;
}

bool tl_decode_text_file(tl_arena *arena, tl_bytes file, tl_bytes *text) {
    if (skip_mark(&file, "\xff\xfe")) return decode_little_endian(arena, file, text);
    if (skip_mark(&file, "\xfe\xff")) return decode_big_endian(arena, file, text);
    skip_mark(&file, TL_UTF8_MARK);
    *text = file;
    return true;
}
