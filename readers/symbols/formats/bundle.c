#include "readers/symbols/formats/bundle.h"

#include "base/os/strings.h"
#include "readers/symbols/formats/inflate.h"

enum {
    VERSION_WITH_LOCATIONS = 2,
    VERSION_WITH_COMPRESSION = 6,
    LOCATIONS_SIZE = 40
};

// In the launcher, the offset of the list stands just before these bytes.
static const uint8_t marker[] = {0x8b, 0x12, 0x02, 0xb9, 0x6a, 0x61, 0x20, 0x38, 0x72, 0x7b, 0x93,
                                 0x02, 0x14, 0xd7, 0xa0, 0x32, 0x13, 0xf5, 0xb9, 0xe6, 0xef, 0xae,
                                 0x33, 0x18, 0xee, 0x3b, 0x2d, 0xce, 0x24, 0xb3, 0x6a, 0xae};

bool tl_open_bundle(tl_bundle *bundle, tl_bytes file) {
    tl_cursor search = tl_cursor_from(file, sizeof(uint64_t));
    const uint8_t *found = tl_find_bytes(search.at, tl_left(&search), marker, sizeof marker);
    uint64_t offset = found ? tl_load_u64(found - sizeof(uint64_t)) : 0;
    if (!offset) return false;
    tl_cursor cursor = tl_cursor_from(file, offset);
    *bundle = (tl_bundle){.file = file, .version = tl_read_u32(&cursor)};
    tl_read_u32(&cursor); // The minor version.
    bundle->entry_count = tl_read_u32(&cursor);
    tl_take(&cursor, tl_read_varint(&cursor)); // The bundle's id.
    if (bundle->version >= VERSION_WITH_LOCATIONS) tl_take(&cursor, LOCATIONS_SIZE);
    bundle->entries = cursor;
    return !cursor.failed;
}

bool tl_bundle_member(tl_arena *arena, const tl_bundle *bundle, const char *name, tl_bytes *member) {
    tl_cursor cursor = bundle->entries;
    for (uint32_t i = 0; i < bundle->entry_count; i++) {
        uint64_t offset = tl_read_u64(&cursor), size = tl_read_u64(&cursor);
        uint64_t compressed_size = bundle->version >= VERSION_WITH_COMPRESSION ? tl_read_u64(&cursor) : 0;
        tl_read_u8(&cursor); // The kind of file.
        uint64_t length = tl_read_varint(&cursor);
        const char *path = (const char *)tl_take(&cursor, length);
        if (cursor.failed) return false;
        if (length != strlen(name) || tl_compare_start_any_case(path, name, (size_t)length) != 0) continue;

        tl_cursor content = tl_cursor_within(bundle->file, offset, compressed_size ? compressed_size : size);
        if (content.failed) return false;
        *member = tl_rest(&content);
        return !compressed_size || tl_inflate(arena, *member, size, member);
    }
    return false;
}
