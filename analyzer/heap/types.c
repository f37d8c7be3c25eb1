#include "analyzer/heap/types.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/parallel.h"
#include "base/text.h"
#include "dotnet/ownership.h"

// Nested arguments can repeat their enclosing names without end; no real name is this long.
enum {
    LONGEST_NAME = 1 << 16,
    DEEPEST_NESTING = 2000
};

typedef struct {
    tl_heap *heap;
    tl_arena scratch;
    const char **names; // Beside the reported types; NULL until spelled.
    uint64_t *keys;
    tl_text text;
} type_namer;

static const char *module_name(const tl_heap *heap, const tl_reported_type *type) {
    return type->module == TL_NONE ? "" : heap->modules.items[type->module].name;
}

// Some runtimes name the enclosing types themselves, and Mono joins them with dots.
static const char *without_enclosing(const char *name, const char *enclosing) {
    const char *rest = name;
    for (; *enclosing; enclosing++, rest++)
        if (*rest != *enclosing && !(*rest == '.' && *enclosing == '+')) return name;
    return *rest == '+' || *rest == '.' ? rest + 1 : name;
}

// Puts each argument's full name where the reported name has its reported one.
static bool spell(type_namer *namer, uint32_t number) {
    const tl_heap *heap = namer->heap;
    const tl_reported_type *type = &heap->reported.items[number];
    tl_arena *scratch = &namer->scratch;
    tl_text *text = &namer->text;
    const char *rest = type->name;
    uint64_t key = tl_hash_text_with(rest, tl_hash_text_with(module_name(heap, type), type->token));
    if (type->module == TL_NONE) key ^= type->module_id;
    text->count = 0;
    if (type->enclosing && type->enclosing[0] && !type->is_array) {
        rest = without_enclosing(rest, type->enclosing);
        tl_text_add_string(scratch, text, type->enclosing);
        tl_text_add_string(scratch, text, "+");
    }
    for (uint32_t i = 0; i < type->argument_count && text->count < LONGEST_NAME; i++) {
        uint32_t argument = heap->arguments.items[type->first_argument + i];
        if (!namer->names[argument]) break;
        key = tl_hash_with(&namer->keys[argument], sizeof key, key);
        size_t gap = type->is_array ? 0 : strcspn(rest, i ? "," : "[") + 1;
        const char *reported = heap->reported.items[argument].name;
        if (gap > strlen(rest) || !tl_starts_with(rest + gap, reported)) break;
        tl_text_add(scratch, text, rest, gap);
        tl_text_add_string(scratch, text, namer->names[argument]);
        rest += gap + strlen(reported);
    }
    tl_text_add_string(scratch, text, rest);
    namer->keys[number] = key;
    return tl_ok(scratch->diag) && (namer->names[number] = tl_copy_string(heap->arena, tl_text_string(text)));
}

static bool check_nesting(const tl_heap *heap, const char *name) {
    int depth = 0;
    for (const char *at = name; *at && depth <= DEEPEST_NESTING; at++)
        depth = TL_MAX(0, depth + (*at == '[' || *at == '<') - (*at == ']' || *at == '>'));
    return depth <= DEEPEST_NESTING || tl_fail(heap->arena->diag, TL_ERROR_LIMIT_EXCEEDED,
                                               "%s has a type nested over %d deep, which starts \"%.60s\". "
                                               "If the program builds such types, that "
                                               "is its leak; otherwise take the snapshot again.",
                                               heap->snapshot.name, DEEPEST_NESTING, name);
}

// An argument's name is part of its type's, so shorter names go first.
static bool spell_all(type_namer *namer) {
    size_t count = namer->heap->reported.count;
    uint64_t *order = TL_NEW(&namer->scratch, uint64_t, count);
    if (!order) return false;
    for (uint32_t i = 0; i < count; i++) {
        const char *name = namer->heap->reported.items[i].name;
        if (!check_nesting(namer->heap, name)) return false;
        order[i] = tl_pair((uint32_t)strlen(name), i);
    }
    tl_sort(order, count, sizeof *order, tl_compare_u64);
    for (size_t i = 0; i < count; i++)
        if (!spell(namer, (uint32_t)order[i])) return false;
    return true;
}

// dotnet-gcdump drops arities and enclosing types, and changes brackets.
static uint64_t loose_key(type_namer *namer, const char *name) {
    char *loose = tl_copy_string(&namer->scratch, name);
    size_t length = 0, word = 0;
    for (const char *at = name; loose && *at; at++) {
        if (*at == '`') {
            at += strspn(at + 1, "0123456789");
        } else if (*at == '+') {
            length = word;
        } else {
            loose[length++] = (char)(*at == '[' ? '<' : *at == ']' ? '>' : *at);
            if (*at == '[' || *at == ',' || (*at == '<' && at != name && at[-1] != '+')) word = length;
        }
    }
    return XXH3_64bits(loose, length);
}

static tl_category owner_of(const tl_heap *heap, const tl_reported_type *type) {
    if (type->has_owner) return type->owner;
    if (type->module != TL_NONE && tl_is_framework_module(&heap->modules.items[type->module]))
        return TL_CATEGORY_FRAMEWORK;
    return tl_owner_of_type(type->name, module_name(heap, type));
}

static bool merge_equal_types(type_namer *namer) {
    tl_heap *heap = namer->heap;
    tl_map by_key = {0};
    for (size_t i = 0; i < heap->reported.count; i++) {
        tl_reported_type *reported = &heap->reported.items[i];
        reported->type = TL_NONE;
        if (!reported->has_instances) continue;
        uint32_t *number = tl_map_at(&namer->scratch, &by_key, namer->keys[i]);
        if (!number) return false;
        if (*number == TL_NONE) {
            *number = (uint32_t)heap->types.count;
            tl_heap_type type = {.name = namer->names[i],
                                 .module = module_name(heap, reported),
                                 .file = reported->is_array ? NULL : reported->file,
                                 .line = reported->is_array ? 0 : reported->line,
                                 .token = reported->token,
                                 .is_array = reported->is_array,
                                 .is_unnamed = reported->is_unnamed,
                                 .owner = owner_of(heap, reported),
                                 .never_suspect = reported->never_suspect,
                                 .key = namer->keys[i],
                                 .loose_key = loose_key(namer, reported->name)};
            if (!TL_PUSH(heap->arena, &heap->types, type)) return false;
        }
        reported->type = *number;
    }
    return tl_ok(heap->arena->diag);
}

typedef struct {
    int64_t count, bytes;
} type_total;

typedef struct {
    const tl_heap *heap;
    size_t parts;
    type_total *totals[TL_MOST_THREADS]; // Beside the reported types.
} instance_count;

static bool count_part(void *context, size_t part, tl_arena *arena) {
    instance_count *self = context;
    const tl_heap heap = *self->heap;
    type_total *totals = self->totals[part] = TL_NEW(arena, type_total, heap.reported.count);
    uint32_t end = totals ? (uint32_t)tl_part_start(heap.object_count, self->parts, part + 1) : 0;
    for (uint32_t object = (uint32_t)tl_part_start(heap.object_count, self->parts, part); object < end;
         object++) {
        totals[tl_object_reported(&heap, object)].count++;
        totals[tl_object_reported(&heap, object)].bytes += (int64_t)tl_object_size(&heap, object);
    }
    return totals != NULL;
}

static type_total total_of(const instance_count *self, size_t reported) {
    type_total total = {0};
    for (size_t part = 0; part < self->parts; part++) {
        total.count += self->totals[part][reported].count;
        total.bytes += self->totals[part][reported].bytes;
    }
    return total;
}

static bool count_instances(tl_arena *scratch, tl_heap *heap) {
    size_t least = TL_MAX(heap->reported.count, TL_LEAST_OBJECTS_IN_PART);
    instance_count self = {.heap = heap, .parts = tl_part_count(scratch->diag, heap->object_count, least)};
    if (!tl_run_parts(scratch, self.parts, count_part, &self)) return false;
    for (size_t i = 0; i < heap->reported.count; i++) {
        const tl_reported_type *reported = &heap->reported.items[i];
        if (!reported->has_instances) continue;
        type_total total = total_of(&self, i);
        heap->types.items[reported->type].count += tl_rounded((double)total.count * reported->multiplier);
        heap->types.items[reported->type].bytes += tl_rounded((double)total.bytes * reported->multiplier);
    }
    return true;
}

bool tl_name_heap_types(tl_heap *heap) {
    type_namer namer = {.heap = heap, .scratch = tl_arena_new(heap->arena->diag)};
    namer.names = TL_NEW(&namer.scratch, const char *, heap->reported.count);
    namer.keys = TL_NEW(&namer.scratch, uint64_t, heap->reported.count);
    bool ok = namer.names && namer.keys && spell_all(&namer) && merge_equal_types(&namer) &&
              count_instances(&namer.scratch, heap);
    tl_arena_free(&namer.scratch);
    return ok;
}

bool tl_copy_heap_type(tl_arena *arena, const tl_heap_type *type, tl_heap_type *copy) {
    *copy = *type;
    return (copy->name = tl_copy_string(arena, type->name)) &&
           (copy->module = tl_copy_string(arena, type->module)) &&
           (!type->file || (copy->file = tl_copy_string(arena, type->file)));
}

bool tl_copy_heap_types(tl_arena *arena, const tl_heap *heap, tl_heap_type_array *types) {
    *types = (tl_heap_type_array){0};
    if (!TL_RESERVE(arena, types, heap->types.count)) return false;
    TL_EACH(const tl_heap_type, type, &heap->types) {
        if (!tl_copy_heap_type(arena, type, &types->items[types->count++])) return false;
    }
    return true;
}
