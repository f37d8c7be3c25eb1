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
    return tl_hash_with(type->name, strlen(type->name), type->key + type->line);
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

static uint64_t identity_of_field(const tl_field *field) {
    uint64_t identity =
        tl_hash_with(field->name, strlen(field->name), tl_pair(field->certainty, field->is_own));
    return field->member ? tl_hash_with(field->declared_by, strlen(field->declared_by), identity) : identity;
}

// 0 stands for NULL.
static uint32_t pooled_field(tl_summary_pool *pool, const tl_field *field) {
    uint32_t *number =
        field ? tl_map_at(pool->arena, &pool->fields_by_identity, identity_of_field(field)) : NULL;
    if (!number || *number != TL_NONE) return number ? *number : 0;
    const tl_field *copy = tl_copy_field(pool->arena, field);
    if (!copy || !TL_PUSH(pool->arena, &pool->fields, copy)) return 0;
    return *number = (uint32_t)pool->fields.count;
}

static void put_details(packer *self, const tl_path_tree *tree) {
    put(self, tree->details != NULL);
    for (size_t i = 0; tree->details && i < tree->paths.count; i++) {
        const tl_ownership_detail *detail = &tree->details[i];
        put(self, detail->smallest);
        put(self, detail->largest - detail->smallest);
        put(self, detail->outside_references);
        put(self, detail->sharer + 1);
    }
}

static bool read_details(tl_arena *arena, tl_cursor *cursor, tl_path_tree *tree) {
    if (!tl_read_varint(cursor)) return true;
    tree->details = TL_NEW(arena, tl_ownership_detail, tree->paths.count);
    for (size_t i = 0; tree->details && i < tree->paths.count; i++) {
        tl_ownership_detail *detail = &tree->details[i];
        detail->smallest = (uint32_t)tl_read_varint(cursor);
        detail->largest = detail->smallest + (uint32_t)tl_read_varint(cursor);
        detail->outside_references = (uint32_t)tl_read_varint(cursor);
        detail->sharer = (uint32_t)tl_read_varint(cursor) - 1;
    }
    return tree->details != NULL;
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
        put(self, pooled_field(self->pool, path->field));
        put(self, (uint64_t)path->count);
        put(self, (uint64_t)path->bytes);
        previous_parent = path->parent;
    }
    put_details(self, tree);
}

static void read_step(const tl_summary_pool *pool, tl_cursor *cursor, const tl_heap_path *parent,
                      tl_heap_path *path) {
    uint64_t flags = tl_read_varint(cursor), field = tl_read_varint(cursor);
    path->field = field ? pool->fields.items[field - 1] : NULL;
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
        read_step(pool, cursor, &tree->paths.items[parent], path);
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
    ok = ok && flush(arena, &self, &packed->packed.paths);
    put_tree(&self, &full->holders);
    ok = ok && flush(arena, &self, &packed->packed.holders);
    put_tree(&self, &full->ownership);
    ok = ok && flush(arena, &self, &packed->packed.ownership);
    tl_arena_free(&self.scratch);
    return ok;
}

static bool open_part(tl_arena *scratch, tl_bytes part, tl_cursor *cursor) {
    tl_bytes plain;
    if (!tl_zstd_decompress(scratch, part, SIZE_MAX, &plain)) return false;
    *cursor = tl_cursor_from(plain, 0);
    return true;
}

typedef struct {
    tl_arena *arena, scratch;
    const tl_summary_pool *pool;
    bool is_whole;
} unpacker;

static bool unpack_tree(unpacker *self, tl_bytes part, tl_path_tree *tree) {
    tl_cursor cursor;
    if (!open_part(&self->scratch, part, &cursor) || !read_tree(self->arena, self->pool, &cursor, tree))
        return false;
    return !self->is_whole ||
           (read_details(self->arena, &cursor, tree) && tl_link_paths(&self->scratch, tree));
}

static bool unpack(unpacker *self, const tl_packed_summary *packed, tl_unpacking parts,
                   tl_heap_summary *summary) {
    tl_cursor cursor;
    if (!open_part(&self->scratch, packed->types, &cursor) ||
        !read_types(self->arena, self->pool, &cursor, &summary->types))
        return false;
    if (parts == TL_UNPACK_TYPES) return true;
    if (parts == TL_UNPACK_PATHS) return unpack_tree(self, packed->paths, &summary->paths);
    if (parts == TL_UNPACK_OWNERSHIP) return unpack_tree(self, packed->ownership, &summary->ownership);
    return unpack_tree(self, packed->paths, &summary->paths) &&
           unpack_tree(self, packed->holders, &summary->holders) &&
           unpack_tree(self, packed->ownership, &summary->ownership);
}

bool tl_unpack_summary(tl_arena *arena, const tl_heap_summary *stored, tl_unpacking parts,
                       tl_heap_summary *summary) {
    if (!stored->packed.pool) {
        *summary = *stored;
        return true;
    }
    *summary = (tl_heap_summary){.snapshot = stored->snapshot};
    unpacker self = {arena, tl_arena_new(arena->diag), stored->packed.pool, parts == TL_UNPACK_ALL};
    bool ok = unpack(&self, &stored->packed, parts, summary);
    tl_arena_free(&self.scratch);
    return ok;
}
