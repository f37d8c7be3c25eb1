#include "readers/symbols/formats/inflate.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    BEST_RATIO = 1032, // Deflate cannot do better.
    LARGEST = 1 << 30,
    // Anything larger that is packed better than this is a bomb, not a PDB or a source file.
    ALWAYS_PLAUSIBLE = 8 << 20,
    PLAUSIBLE_RATIO = 200
};

bool tl_inflate(tl_arena *arena, tl_bytes deflated, uint64_t size, tl_bytes *bytes) {
    if (size > LARGEST || deflated.size > LARGEST ||
        size / (size > ALWAYS_PLAUSIBLE ? PLAUSIBLE_RATIO : BEST_RATIO) > deflated.size)
        return false;
    uint8_t *buffer = tl_block_resize(arena, NULL, (size_t)size + 1, 1);
    if (!buffer) return false;
    z_stream stream = {.next_in = deflated.data,
                       .avail_in = (uInt)deflated.size,
                       .next_out = buffer,
                       .avail_out = (uInt)size};
    int result = inflateInit2(&stream, -MAX_WBITS);
    if (result == Z_OK) {
        result = inflate(&stream, Z_FINISH);
        inflateEnd(&stream);
    }
    if (result == Z_MEM_ERROR) tl_out_of_memory(arena->diag);
    if (result != Z_STREAM_END || stream.avail_out) {
        tl_block_free(arena, buffer);
        return false;
    }
    *bytes = (tl_bytes){buffer, (size_t)size};
    return true;
}
