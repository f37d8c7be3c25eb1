#include "analyzer/heap/packing.h"

#include "analyzer/heap/folding.h"
#include "analyzer/heap/types.h"
#include "base/hash.h"
#include "base/zstd_bytes.h"

enum {
    FASTEST_LEVEL = 1,
    PATH_REPEATS = 1,
    PATH_ELIDED = 2,
};

// A failure sticks in the diag.
typedef struct {
    tl_arena scratch;
    tl_summary_pool *pool;
    tl_byte_array bytes;
} packer;

static void put(packer *self, uint64_t value) {
    tl_put_varint(&self->scratch, &self->bytes, value);
}

// 0 stands for NULL.
static void put_label(packer *self, const char *label) {
    put(self, label ? tl_intern_string(self->pool->arena, &self->pool->labels, label) + 1 : 0);
}

static const char *read_label(const tl_summary_pool *pool, tl_cursor *cursor) {
    uint32_t number = (uint32_t)tl_read_varint(cursor);
    return number ? tl_interned_string(&pool->labels, number - 1) : NULL;
}

// The same type gets a fuller name and a line once its symbols are found.
static uint64_t identity_of(const tl_heap_type *type) {
    return XXH3_64bits_withSeed(type->name, strlen(type->name), type->key + type->line);
}

static uint32_t pooled_type(tl_summary_pool *pool, const tl_heap_type *type) {
    uint32_t *number = tl_map_at(pool->arena, &pool->types_by_identity, identity_of(type));
    tl_heap_type copy;
    if (!number) return TL_NONE;
    if (*number == TL_NONE && tl_copy_heap_type(pool->arena, type, &copy) &&
        TL_PUSH(pool->arena, &pool->types, copy))
        *number = (uint32_t)pool->types.count - 1;
    return *number;
}

static void put_types(packer *self, const tl_heap_type_array *types) {
    put(self, types->count);
    uint32_t previous = 0;
    TL_EACH(const tl_heap_type, type, types) {
        uint32_t number = pooled_type(self->pool, type);
        put(self, number - previous); // Mostly 1, which compresses well.
        put(self, (uint64_t)type->count);
        put(self, (uint64_t)type->bytes);
        put(self, (uint64_t)type->retained_bytes);
        previous = number;
    }
}

static bool read_types(tl_arena *arena, const tl_summary_pool *pool, tl_cursor *cursor,
                       tl_heap_type_array *types) {
    size_t count = (size_t)tl_read_varint(cursor);
    if (!TL_RESERVE(arena, types, count)) return false;
    for (uint32_t number = 0; types->count < count;) {
        number += (uint32_t)tl_read_varint(cursor);
        tl_heap_type *type = &types->items[types->count++];
        *type = pool->types.items[number];
        type->count = (int64_t)tl_read_varint(cursor);
        type->bytes = (int64_t)tl_read_varint(cursor);
        type->retained_bytes = (int64_t)tl_read_varint(cursor);
    }
    return true;
}

static void put_tree(packer *self, const tl_path_tree *tree) {
    put(self, tree->paths.count);
    uint32_t previous_parent = 0;
    TL_EACH(const tl_heap_path, path, &tree->paths) {
        put(self, path->type + 1);
        if (path->type == TL_NONE) {
            put_label(self, path->root);
            continue;
        }
        put(self, path->parent - previous_parent);
        put(self, (path->repeats ? PATH_REPEATS : 0) | (path->elided ? PATH_ELIDED : 0));
        put(self, (uint64_t)path->count);
        put(self, (uint64_t)path->bytes);
        previous_parent = path->parent;
    }
}

static void read_step(tl_cursor *cursor, const tl_heap_path *parent, tl_heap_path *path) {
    uint64_t flags = tl_read_varint(cursor);
    path->root = parent->root;
    path->depth = parent->depth + 1;
    path->repeats = flags & PATH_REPEATS;
    path->elided = flags & PATH_ELIDED;
    path->count = (int64_t)tl_read_varint(cursor);
    path->bytes = (int64_t)tl_read_varint(cursor);
}

static bool read_tree(tl_arena *arena, const tl_summary_pool *pool, tl_cursor *cursor, tl_path_tree *tree) {
    size_t count = (size_t)tl_read_varint(cursor);
    if (!TL_RESERVE(arena, &tree->paths, count)) return false;
    for (uint32_t parent = 0; tree->paths.count < count;) {
        tl_heap_path *path = &tree->paths.items[tree->paths.count++];
        *path = (tl_heap_path){.parent = TL_NONE, .type = (uint32_t)tl_read_varint(cursor) - 1};
        if (path->type == TL_NONE) {
            path->root = read_label(pool, cursor);
            continue;
        }
        path->parent = parent += (uint32_t)tl_read_varint(cursor);
        read_step(cursor, &tree->paths.items[parent], path);
    }
    tl_total_paths(tree);
    return true;
}

static bool flush(tl_arena *arena, packer *self, tl_bytes *part) {
    tl_bytes plain = {self->bytes.items, self->bytes.count};
    self->bytes.count = 0;
    return tl_ok(arena->diag) && tl_zstd_compress(arena, plain, FASTEST_LEVEL, part);
}

bool tl_pack_summary(tl_arena *arena, tl_summary_pool *pool, const tl_heap_summary *full,
                     tl_heap_summary *packed) {
    packer self = {.scratch = tl_arena_new(arena->diag), .pool = pool};
    *packed = (tl_heap_summary){.snapshot = full->snapshot, .packed.pool = pool};
    put_types(&self, &full->types);
    bool ok = flush(arena, &self, &packed->packed.types);
    put_tree(&self, &full->paths);
    put_tree(&self, &full->holders);
    ok = ok && flush(arena, &self, &packed->packed.trees);
    tl_arena_free(&self.scratch);
    return ok;
}

static bool open_part(tl_arena *scratch, tl_bytes part, tl_cursor *cursor) {
    tl_bytes plain;
    if (!tl_zstd_decompress(scratch, part, SIZE_MAX, &plain)) return false;
    *cursor = tl_cursor_from(plain, 0);
    return true;
}

static bool unpack(tl_arena *arena, tl_arena *scratch, const tl_packed_summary *packed, tl_unpacking parts,
                   tl_heap_summary *summary) {
    tl_cursor cursor;
    if (!open_part(scratch, packed->types, &cursor) ||
        !read_types(arena, packed->pool, &cursor, &summary->types))
        return false;
    if (parts == TL_UNPACK_TYPES) return true;
    if (!open_part(scratch, packed->trees, &cursor)) return false;
    tl_path_tree *trees[] = {&summary->paths, &summary->holders};
    for (size_t i = 0; i < TL_COUNT_OF(trees); i++) {
        if (!read_tree(arena, packed->pool, &cursor, trees[i])) return false;
        if (parts == TL_UNPACK_ALL && !tl_link_paths(scratch, trees[i])) return false;
    }
    return true;
}

bool tl_unpack_summary(tl_arena *arena, const tl_heap_summary *stored, tl_unpacking parts,
                       tl_heap_summary *summary) {
    if (!stored->packed.pool) {
        *summary = *stored;
        return true;
    }
    *summary = (tl_heap_summary){.snapshot = stored->snapshot};
    tl_arena scratch = tl_arena_new(arena->diag);
    bool ok = unpack(arena, &scratch, &stored->packed, parts, summary);
    tl_arena_free(&scratch);
    return ok;
}
