// A bounds-checked reader of little-endian bytes. Reading past the end yields zeros and sets `failed`, which
// sticks, so a parser reads like its specification and checks once per record.
#pragma once

#include "base/diag.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are loaded without swapping");

enum {
    TL_GUID_SIZE = 16
};

typedef struct {
    const uint8_t *data;
    size_t size;
} tl_bytes;

static inline bool tl_bytes_are(tl_bytes bytes, const char *text) {
    return bytes.size == strlen(text) && memcmp(bytes.data, text, bytes.size) == 0;
}

typedef struct {
    const uint8_t *at, *end;
    bool failed;
} tl_cursor;

static inline tl_cursor tl_cursor_of(const void *data, size_t size) {
    const uint8_t *start = data ? data : (const uint8_t *)"";
    return (tl_cursor){.at = start, .end = start + size};
}

static inline size_t tl_left(const tl_cursor *cursor) {
    return (size_t)(cursor->end - cursor->at);
}

static inline void tl_cursor_fail(tl_cursor *cursor) {
    cursor->failed = true;
    cursor->at = cursor->end;
}

// The next `size` bytes, or NULL.
static inline const uint8_t *tl_take(tl_cursor *cursor, uint64_t size) {
    if (TL_UNLIKELY(size > tl_left(cursor))) {
        tl_cursor_fail(cursor);
        return NULL;
    }
    cursor->at += size;
    return cursor->at - size;
}

// The next `size` bytes as a cursor of their own, which has failed if they are not there.
static inline tl_cursor tl_take_cursor(tl_cursor *cursor, uint64_t size) {
    const uint8_t *start = tl_take(cursor, size);
    return (tl_cursor){start ? start : cursor->at, cursor->at, cursor->failed};
}

// Everything from `offset` on.
static inline tl_cursor tl_cursor_from(tl_bytes bytes, uint64_t offset) {
    tl_cursor cursor = tl_cursor_of(bytes.data, bytes.size);
    tl_take(&cursor, offset);
    return cursor;
}

// `size` bytes from `offset` on, as a cursor that has failed if they are not all there.
static inline tl_cursor tl_cursor_within(tl_bytes bytes, uint64_t offset, uint64_t size) {
    tl_cursor cursor = tl_cursor_from(bytes, offset);
    return tl_take_cursor(&cursor, size);
}

static inline tl_bytes tl_rest(const tl_cursor *cursor) {
    return (tl_bytes){cursor->at, tl_left(cursor)};
}

// tl_load_u32(bytes) is for bytes known to be there; tl_read_u32(cursor) checks.
#define TL_DEFINE_SCALAR(suffix, type)                                                                       \
    static inline type tl_load_##suffix(const uint8_t *bytes) {                                              \
        type value;                                                                                          \
        memcpy(&value, bytes, sizeof value);                                                                 \
        return value;                                                                                        \
    }                                                                                                        \
    static inline type tl_read_##suffix(tl_cursor *cursor) {                                                 \
        const uint8_t *bytes = tl_take(cursor, sizeof(type));                                                \
        return bytes ? tl_load_##suffix(bytes) : 0;                                                          \
    }
TL_DEFINE_SCALAR(u8, uint8_t)
TL_DEFINE_SCALAR(u16, uint16_t)
TL_DEFINE_SCALAR(u32, uint32_t)
TL_DEFINE_SCALAR(u64, uint64_t)
TL_DEFINE_SCALAR(i32, int32_t)
TL_DEFINE_SCALAR(i64, int64_t)
TL_DEFINE_SCALAR(f32, float)
TL_DEFINE_SCALAR(f64, double)

static inline uint64_t tl_read_pointer(tl_cursor *cursor, uint32_t pointer_size) {
    return pointer_size == 4 ? tl_read_u32(cursor) : tl_read_u64(cursor);
}

// Unsigned LEB128.
static inline uint64_t tl_read_varint(tl_cursor *cursor) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        uint8_t byte = *cursor->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return value;
    }
    tl_cursor_fail(cursor);
    return 0;
}

// Eight UTF-16 units, which the compiler keeps in a vector register.
typedef uint16_t tl_units __attribute__((vector_size(16)));

static inline tl_units tl_load_units(const uint8_t *bytes) {
    tl_units units;
    memcpy(&units, bytes, sizeof units);
    return units;
}

// Whether they are all from 1 to 127, as they are in most names. Taking 1 from a 0 sets its high bits.
static inline bool tl_are_ascii_units(tl_units units) {
    tl_units high = (units | (units - 1)) & 0xff80;
    uint64_t halves[2];
    memcpy(halves, &high, sizeof halves);
    return !(halves[0] | halves[1]);
}

// A UTF-16 string up to its terminator, which is consumed but not returned.
static inline tl_bytes tl_read_utf16z(tl_cursor *cursor) {
    const uint8_t *start = cursor->at;
    size_t size = 0, left = tl_left(cursor);
    while (size + sizeof(tl_units) <= left && tl_are_ascii_units(tl_load_units(start + size)))
        size += sizeof(tl_units);
    for (; size + 2 <= left; size += 2) {
        if (tl_load_u16(start + size) != 0) continue;
        cursor->at += size + 2;
        return (tl_bytes){start, size};
    }
    tl_cursor_fail(cursor);
    return (tl_bytes){start, 0};
}
