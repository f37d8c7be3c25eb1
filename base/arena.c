#include "base/arena.h"

#include "base/os/memory.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct tl_block {
    alignas(max_align_t) tl_block *previous;
    tl_block *next;
};

struct tl_mapping {
    tl_mapping *next;
    void *start;
    size_t size;
};

enum {
    CHUNK_SIZE = 64 << 10,
    HUGE_PAGE = 2 << 20,
    HUGE_SIZE = 4 << 20
};
#ifdef TL_SANITIZE
enum {
    SMALL_SIZE = 0
}; // AddressSanitizer sees an overflow only between separate allocations.
#else
enum {
    SMALL_SIZE = 4 << 10
};
#endif

static void *out_of_memory(tl_arena *arena) {
    tl_out_of_memory(arena->diag);
    return NULL;
}

static bool block_bytes(size_t count, size_t size, size_t *bytes) {
    return !__builtin_mul_overflow(count, size, bytes) &&
           !__builtin_add_overflow(*bytes, sizeof(tl_block), bytes) && *bytes <= PTRDIFF_MAX;
}

// Page faults and TLB misses are much of the cost of a large array.
static void prefer_huge_pages(tl_block *block, size_t bytes) {
    if (bytes >= HUGE_SIZE) tl_os_prefer_huge_pages(block, bytes);
}

static void *link_block(tl_arena *arena, tl_block *block) {
    *block = (tl_block){.next = arena->blocks};
    if (block->next) block->next->previous = block;
    arena->blocks = block;
    return block + 1;
}

static void unlink_block(tl_arena *arena, tl_block *block) {
    if (block->next) block->next->previous = block->previous;
    *(block->previous ? &block->previous->next : &arena->blocks) = block->next;
}

void *tl_block_new(tl_arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    tl_block *block = block_bytes(count, size, &bytes) ? calloc(1, bytes) : NULL;
    if (!block) return out_of_memory(arena);
    prefer_huge_pages(block, bytes);
    return link_block(arena, block);
}

void *tl_block_resize(tl_arena *arena, void *block, size_t count, size_t size) {
    size_t bytes = 0;
    if (!block_bytes(count, size, &bytes)) return out_of_memory(arena);
    tl_block *old = block ? (tl_block *)block - 1 : NULL;
    if (old) unlink_block(arena, old);
    tl_block *resized = realloc(old, bytes);
    if (!resized) {
        if (old) link_block(arena, old);
        return out_of_memory(arena);
    }
    prefer_huge_pages(resized, bytes);
    return link_block(arena, resized);
}

// Asking for many pages at once costs a third less than a fault on each.
void *tl_block_to_fill(tl_arena *arena, size_t count, size_t size) {
    void *block = tl_block_resize(arena, NULL, count, size);
    if (block && count * size >= CHUNK_SIZE) tl_os_populate(block, count * size);
    return block;
}

void tl_block_free(tl_arena *arena, void *block) {
    if (!block) return;
    unlink_block(arena, (tl_block *)block - 1);
    free((tl_block *)block - 1);
}

void tl_block_move(tl_arena *from, tl_arena *to, void *block) {
    if (!block) return;
    unlink_block(from, (tl_block *)block - 1);
    link_block(to, (tl_block *)block - 1);
}

// The bytes before the first huge page are never touched, and so take no memory.
void *tl_chunk_new(tl_arena *arena, size_t size) {
    size_t slack = size >= HUGE_PAGE && size <= PTRDIFF_MAX ? HUGE_PAGE : 0;
    uint8_t *block = tl_block_resize(arena, NULL, size + slack, 1);
    return block && slack ? block + (0 - (uintptr_t)block) % HUGE_PAGE : block;
}

const uint8_t *tl_map_file(tl_arena *arena, int descriptor, size_t size) {
    tl_mapping *mapping = TL_NEW(arena, tl_mapping, 1);
    void *start = mapping ? tl_os_map(descriptor, size) : NULL;
    if (!start) return NULL;
    *mapping = (tl_mapping){arena->mappings, start, size};
    arena->mappings = mapping;
    return start;
}

void tl_arena_free(tl_arena *arena) {
    for (; arena->mappings; arena->mappings = arena->mappings->next)
        tl_os_unmap(arena->mappings->start, arena->mappings->size);
    for (tl_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = tl_arena_new(arena->diag);
}

void tl_arena_adopt(tl_arena *arena, tl_arena *other) {
    for (tl_mapping *mapping = other->mappings, *next; mapping; mapping = next) {
        next = mapping->next;
        mapping->next = arena->mappings;
        arena->mappings = mapping;
    }
    for (tl_block *block = other->blocks, *next; block; block = next) {
        next = block->next;
        link_block(arena, block);
    }
    *other = tl_arena_new(other->diag);
}

// Most of the last huge page may stay unused, which only a large arena can afford.
static bool add_chunk(tl_arena *arena) {
    size_t size = arena->chunk_bytes < 2 * (size_t)HUGE_SIZE ? CHUNK_SIZE : HUGE_PAGE;
    bool is_filling = size == CHUNK_SIZE && arena->chunk_bytes >= 4 * (size_t)CHUNK_SIZE;
    arena->spare = is_filling ? tl_block_to_fill(arena, size, 1) : tl_chunk_new(arena, size);
    arena->spare_size = size;
    arena->chunk_bytes += size;
    return arena->spare != NULL;
}

void *tl_alloc(tl_arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SMALL_SIZE)
        return tl_block_new(arena, count, size);
    bytes = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if ((!arena->spare || arena->spare_size < bytes) && !add_chunk(arena)) return NULL;
    void *memory = memset(arena->spare, 0, bytes);
    arena->spare += bytes;
    arena->spare_size -= bytes;
    return memory;
}

char *tl_copy(tl_arena *arena, const void *bytes, size_t size) {
    char *copy = tl_alloc(arena, size + 1, 1);
    if (copy && size) memcpy(copy, bytes, size);
    return copy;
}

char *tl_copy_string(tl_arena *arena, const char *text) {
    return tl_copy(arena, text, strlen(text));
}

char *tl_join_strings(tl_arena *arena, const char *const *parts) {
    size_t length = 0;
    for (const char *const *part = parts; *part; part++) length += strlen(*part);
    char *text = tl_alloc(arena, length + 1, 1), *end = text;
    for (; text && *parts; parts++) {
        size_t size = strlen(*parts);
        end = (char *)memcpy(end, *parts, size) + size;
    }
    return text;
}

char *tl_format(tl_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? out_of_memory(arena) : tl_alloc(arena, (size_t)length + 1, 1);
    if (!text) return NULL;
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}
