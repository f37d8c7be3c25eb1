// Memory that is freed in one call. A failed allocation returns NULL and records the error in `diag`,
// so a function that takes an arena needs no other way to report. An arena belongs to one thread.
//
//     tl_arena scratch = tl_arena_new(arena->diag);
//     bool ok = work(&scratch);
//     tl_arena_free(&scratch);
#pragma once

#include "base/diag.h"

typedef struct tl_block tl_block;
typedef struct tl_mapping tl_mapping;

typedef struct {
    tl_diag *diag;
    tl_block *blocks;
    tl_mapping *mappings;
    uint8_t *spare;
    size_t spare_size, chunk_bytes;
} tl_arena;

static inline tl_arena tl_arena_new(tl_diag *diag) {
    return (tl_arena){.diag = diag};
}
void tl_arena_free(tl_arena *arena);
// Takes over all that `other` holds, and leaves that empty.
void tl_arena_adopt(tl_arena *arena, tl_arena *other);

// Zeroed memory that lives as long as the arena. A count of 0 is fine.
void *tl_alloc(tl_arena *arena, size_t count, size_t size);
#define TL_NEW(arena, type, count) ((type *)tl_alloc(arena, count, sizeof(type)))

// Blocks can also be resized, or given back early to keep the peak low.
void *tl_block_new(tl_arena *arena, size_t count, size_t size); // Zeroed.
// `block` may be NULL. New bytes are not zeroed. On failure the old block stays valid.
void *tl_block_resize(tl_arena *arena, void *block, size_t count, size_t size);
// A new block, not zeroed, of which the caller is about to write every byte.
void *tl_block_to_fill(tl_arena *arena, size_t count, size_t size);
void tl_block_free(tl_arena *arena, void *block);
#define TL_BLOCK(arena, type, count) ((type *)tl_block_new(arena, count, sizeof(type)))

// Room to cut small things from, which lives as long as the arena. It is not zeroed. From 2 MB on it lies
// on huge pages, which cost the kernel a sixth as much to supply.
void *tl_chunk_new(tl_arena *arena, size_t size);
// Hands one block, which may be NULL, to another arena.
void tl_block_move(tl_arena *from, tl_arena *to, void *block);

// A read-only view of an open file that lasts as long as the arena. NULL, and no error, if it cannot be
// mapped.
const uint8_t *tl_map_file(tl_arena *arena, int descriptor, size_t size);

// A copy of `size` bytes with a terminator after them.
char *tl_copy(tl_arena *arena, const void *bytes, size_t size);
char *tl_copy_string(tl_arena *arena, const char *text);
// The strings one after the other, several times as fast as formatting them. None may be NULL.
#define TL_JOIN(arena, ...) tl_join_strings(arena, (const char *const[]){__VA_ARGS__, NULL})
char *tl_join_strings(tl_arena *arena, const char *const *parts);
char *tl_format(tl_arena *arena, const char *format, ...) TL_PRINTF(2, 3);
