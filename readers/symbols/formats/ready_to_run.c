#include "readers/symbols/formats/ready_to_run.h"

enum {
    NATIVE_HEADER_FIELD = 64, // In the CLI header.
    SIGNATURE = 0x00525452,   // "RTR"
    RUNTIME_FUNCTIONS = 102,
    METHOD_ENTRY_POINTS = 103,
    DEBUG_INFO = 105,
    // Major versions.
    OLDEST_KNOWN = 4,
    WITH_PACKED_BOUNDS = 16,
    WITH_THREE_FLAGS = 17,
    SIZES_IN_LONG_HEADER = 6,

    BLOCK_SIZE = 16, // Of a sparse array.
    IL_BIAS = 3,
    MACHINE_X64 = 0x8664
};

// Only x64 stores a function's end. The machine's number is xored with one for the operating system.
static size_t function_size_on(uint16_t machine) {
    static const uint16_t systems[] = {0, 0x4644, 0xadc4, 0x7b79, 0x1993, 0x1992};
    for (size_t i = 0; i < TL_COUNT_OF(systems); i++)
        if ((machine ^ systems[i]) == MACHINE_X64) return 3 * sizeof(uint32_t);
    return 2 * sizeof(uint32_t);
}

bool tl_open_ready_to_run(tl_ready_to_run *image, const tl_pe *pe) {
    *image = (tl_ready_to_run){.file = pe->file, .function_size = function_size_on(pe->machine)};
    tl_cursor field = tl_cursor_from(pe->cli_header, NATIVE_HEADER_FIELD);
    tl_cursor header = tl_pe_at(pe, tl_read_u32(&field));
    if (tl_read_u32(&header) != SIGNATURE) return false;
    image->major = tl_read_u16(&header);
    tl_take(&header, sizeof(uint16_t) + sizeof(uint32_t)); // The minor version and flags.
    for (uint32_t left = tl_read_u32(&header); left && !header.failed; left--) {
        uint32_t type = tl_read_u32(&header);
        tl_cursor section = tl_pe_at(pe, tl_read_u32(&header));
        uint32_t size = tl_read_u32(&header);
        if (type == METHOD_ENTRY_POINTS) image->entry_points = section;
        if (type == DEBUG_INFO) image->debug_info = section;
        if (type == RUNTIME_FUNCTIONS && size <= tl_left(&section))
            image->functions = (tl_bytes){section.at, size};
    }
    return image->major >= OLDEST_KNOWN && image->functions.size && image->entry_points.at &&
           image->debug_info.at;
}

// The trailing one bits of the first byte say how many more bytes there are.
static uint32_t read_number(tl_cursor *cursor) {
    uint64_t value = tl_read_u8(cursor);
    unsigned length = (unsigned)__builtin_ctzll(~value) + 1;
    if (length > sizeof(uint32_t)) return tl_read_u32(cursor);
    for (unsigned i = 1; i < length; i++) value |= (uint64_t)tl_read_u8(cursor) << 8 * i;
    return (uint32_t)(value >> length);
}

static tl_cursor block_of(tl_cursor array, uint32_t index) {
    uint32_t header = read_number(&array), width = 1U << (header & 3), offset = 0;
    tl_cursor entry = tl_cursor_within(tl_rest(&array), (uint64_t)index / BLOCK_SIZE * width, width);
    if (index >= header >> 2 || width > sizeof offset || entry.failed)
        tl_cursor_fail(&array);
    else
        memcpy(&offset, entry.at, width);
    tl_take(&array, offset);
    return array;
}

// Each block of a sparse array is a binary tree over the index's low bits. Fails if the element is absent.
static tl_cursor element_of(tl_cursor array, uint32_t index) {
    tl_cursor at = block_of(array, index);
    for (uint32_t bit = BLOCK_SIZE / 2; bit && !at.failed; bit /= 2) {
        tl_cursor node = at;
        uint32_t value = read_number(&at);
        if (index & bit && value & 2) {
            tl_take(&node, value >> 2);
            at = node;
        } else if (index & bit || !(value & 1)) {
            if (value != index % BLOCK_SIZE << 2) tl_cursor_fail(&at);
            break;
        }
    }
    return at;
}

static uint32_t function_address(const tl_ready_to_run *image, size_t function) {
    if (function >= image->functions.size / image->function_size) return TL_NONE;
    // 32-bit ARM marks its code with the lowest bit, and no other machine begins a method at an odd address.
    return tl_load_u32(image->functions.data + function * image->function_size) & ~1U;
}

uint32_t tl_precompiled_entry(const tl_ready_to_run *image, uint32_t method) {
    tl_cursor element = element_of(image->entry_points, method);
    uint32_t value = read_number(&element);
    return element.failed ? TL_NONE : function_address(image, value >> (value & 1 ? 2 : 1));
}

static uint32_t function_at(const tl_ready_to_run *image, uint32_t address) {
    size_t low = 0;
    for (size_t high = image->functions.size / image->function_size; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (function_address(image, middle) < address)
            low = middle + 1;
        else
            high = middle;
    }
    return function_address(image, low) == address ? (uint32_t)low : TL_NONE;
}

// Bits are taken from the low end of each byte.
typedef struct {
    tl_cursor bytes;
    uint64_t pending;
    unsigned pending_count;
} bit_reader;

static uint32_t read_bits(bit_reader *reader, unsigned count) {
    for (; reader->pending_count < count; reader->pending_count += 8)
        reader->pending |= (uint64_t)tl_read_u8(&reader->bytes) << reader->pending_count;
    uint32_t value = (uint32_t)(reader->pending & ((UINT64_C(1) << count) - 1));
    reader->pending >>= count;
    reader->pending_count -= count;
    return value;
}

// Three bits of each nibble, the most significant first. The fourth says that more follow.
static uint32_t read_nibbles(bit_reader *reader) {
    uint32_t value = 0, nibble = 0;
    do {
        nibble = read_bits(reader, 4);
        value = value << 3 | (nibble & 7);
    } while (nibble & 8);
    return value;
}

// Methods with equal records share one, which then lies before the element.
static tl_cursor record_of(const tl_ready_to_run *image, uint32_t function) {
    tl_cursor element = element_of(image->debug_info, function);
    uint64_t offset = (uint64_t)(element.at - image->file.data);
    uint32_t distance = read_number(&element);
    return distance ? tl_cursor_from(image->file, offset - distance) : element;
}

static tl_cursor bounds_in(const tl_ready_to_run *image, tl_cursor record) {
    bit_reader header = {.bytes = record};
    uint32_t size = read_nibbles(&header), other_sizes = 1;
    if (!size && image->major >= WITH_THREE_FLAGS) {
        size = read_nibbles(&header);
        other_sizes = SIZES_IN_LONG_HEADER - 1;
    }
    for (; other_sizes; other_sizes--) read_nibbles(&header);
    return tl_take_cursor(&header.bytes, size);
}

typedef struct {
    uint32_t count;
    unsigned flag_bits, native_bits, il_bits; // All 0 where the fields are nibbles.
} bounds_layout;

static bounds_layout read_layout(const tl_ready_to_run *image, bit_reader *reader) {
    bounds_layout layout = {.count = read_nibbles(reader)};
    if (image->major < WITH_PACKED_BOUNDS) return layout;
    layout.flag_bits = image->major >= WITH_THREE_FLAGS ? 3 : 2;
    layout.native_bits = read_nibbles(reader) + 1;
    layout.il_bits = read_nibbles(reader) + 1;
    *reader = (bit_reader){.bytes = reader->bytes};
    if (layout.native_bits - 1 >= 32 || layout.il_bits - 1 >= 32) tl_cursor_fail(&reader->bytes);
    return layout;
}

bool tl_read_precompiled_map(tl_arena *arena, const tl_ready_to_run *image, uint32_t address,
                             tl_il_map *map) {
    *map = (tl_il_map){0};
    bit_reader reader = {.bytes = bounds_in(image, record_of(image, function_at(image, address)))};
    bounds_layout layout = read_layout(image, &reader);
    if (reader.bytes.failed || layout.count / 2 > tl_left(&reader.bytes)) return true;
    uint32_t *native_offsets = TL_NEW(arena, uint32_t, layout.count), native_offset = 0;
    int32_t *il_offsets = TL_NEW(arena, int32_t, layout.count);
    if (!native_offsets || !il_offsets) return false;
    bool is_packed = layout.flag_bits;
    for (uint32_t i = 0; i < layout.count; i++) {
        read_bits(&reader, layout.flag_bits);
        native_offset += is_packed ? read_bits(&reader, layout.native_bits) : read_nibbles(&reader);
        native_offsets[i] = native_offset;
        il_offsets[i] =
            (int32_t)((is_packed ? read_bits(&reader, layout.il_bits) : read_nibbles(&reader)) - IL_BIAS);
        if (!is_packed) read_nibbles(&reader);
    }
    if (!reader.bytes.failed)
        *map = (tl_il_map){.count = layout.count, .il_offsets = il_offsets, .native_offsets = native_offsets};
    return true;
}
