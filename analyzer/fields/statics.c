#include "analyzer/fields/statics.h"

#include "analyzer/fields/layout.h"
#include "analyzer/fields/subtyping.h"
#include "dotnet/heap_types.h"

typedef struct {
    tl_arena scratch;
    tl_type_system *system;
    const uint32_t *terms;
    tl_heap *heap;
    TL_ARRAY(int64_t) namesakes; // The statics of one name, as sorted keys: see namesake_key().
    tl_u32_array candidates;     // In the system's statics.
    tl_map named_objects;
    tl_map guesses; // From a storage and a heap's type to a static, or to NO_GUESS.
    TL_ARRAY(tl_heap_root) found;
} static_namer;

enum {
    NO_GUESS = TL_NONE - 1
};

static uint32_t declaring_term(static_namer *self, const tl_static_field *field) {
    return tl_defined_term(self->system, field->type);
}

static uint32_t type_of_static(static_namer *self, const tl_static_field *field) {
    uint32_t owner = declaring_term(self, field);
    return owner == TL_UNKNOWN_TERM ? owner : tl_member_type(self->system, owner, field->member);
}

static bool is_of_generic_type(static_namer *self, const tl_static_field *field) {
    return strchr(tl_name_of_term(self->system, declaring_term(self, field)), '`') != NULL;
}

static uint32_t term_of_object(const static_namer *self, uint32_t object) {
    return self->terms[tl_object_type(self->heap, object)];
}

// NULL when there is no memory.
static tl_field *describe_static(static_namer *self, uint32_t index) {
    const tl_static_field *field = &self->system->statics.items[index];
    uint32_t owner = declaring_term(self, field);
    tl_field *described = owner == TL_UNKNOWN_TERM ? NULL : TL_NEW(self->heap->arena, tl_field, 1);
    if (described) *described = tl_describe_field(self->system, owner, field->member);
    return described;
}

// Statics that require no name come first.
static int64_t namesake_key(uint32_t required_name, uint32_t index) {
    return (int64_t)tl_pair(required_name + 1, index);
}

// Compilers give thousands of statics the same name, so they are looked up by the name of their type.
static bool list_namesakes(static_namer *self, uint32_t first) {
    self->namesakes.count = 0;
    const tl_static_field *statics = self->system->statics.items;
    for (uint32_t i = first; i != TL_NONE; i = statics[i].next) {
        if (is_of_generic_type(self, &statics[i])) continue;
        uint32_t name = tl_required_name(self->system, type_of_static(self, &statics[i]));
        if (!TL_PUSH(&self->scratch, &self->namesakes, namesake_key(name, i))) return false;
    }
    tl_sort(self->namesakes.items, self->namesakes.count, sizeof(int64_t), tl_compare_i64);
    return true;
}

static bool add_fitting(static_namer *self, uint32_t term, size_t start, size_t end) {
    for (size_t i = start; i < end; i++) {
        uint32_t index = (uint32_t)self->namesakes.items[i];
        if (tl_term_fits(self->system, term, type_of_static(self, &self->system->statics.items[index])) &&
            !TL_PUSH(&self->scratch, &self->candidates, index))
            return false;
    }
    return true;
}

static bool add_fitting_with_name(static_namer *self, uint32_t term, uint32_t name) {
    const int64_t *keys = self->namesakes.items;
    return add_fitting(self, term, tl_count_up_to(keys, self->namesakes.count, namesake_key(name, 0) - 1),
                       tl_count_up_to(keys, self->namesakes.count, namesake_key(name, TL_NONE)));
}

// A type may implement one generic interface several times.
static bool repeats_name(const tl_type_system *system, const tl_u32_array *terms, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (tl_term_at(system, terms->items[i])->name == tl_term_at(system, terms->items[index])->name)
            return true;
    return false;
}

static bool add_candidates(static_namer *self, uint32_t term) {
    const tl_u32_array *supertypes = tl_known_supertypes(self->system, term);
    if (!supertypes) return add_fitting(self, term, 0, self->namesakes.count);
    for (size_t i = 0; i < supertypes->count; i++) {
        uint32_t name = tl_term_at(self->system, supertypes->items[i])->name;
        if (!repeats_name(self->system, supertypes, i) && !add_fitting_with_name(self, term, name))
            return false;
    }
    return add_fitting_with_name(self, term, TL_NONE);
}

static int compare_latest_first(const void *a, const void *b) {
    return TL_COMPARE(*(const uint32_t *)b, *(const uint32_t *)a);
}

static bool list_candidates(static_namer *self, const tl_heap_root *root) {
    self->candidates.count = 0;
    if (!add_candidates(self, term_of_object(self, root->object))) return false;
    tl_sort(self->candidates.items, self->candidates.count, sizeof(uint32_t), compare_latest_first);
    return true;
}

static int compare_by_name_and_type(const void *a, const void *b) {
    const uint64_t *x = a, *y = b;
    return x[0] != y[0] ? TL_COMPARE(x[0], y[0]) : TL_COMPARE(x[1], y[1]);
}

static bool are_of_one_module(const static_namer *self) {
    const tl_static_field *statics = self->system->statics.items;
    return statics[self->candidates.items[0]].type.module == statics[TL_LAST(&self->candidates)].type.module;
}

// `roots` have one name and one type of object. The runtime lists a module's statics in the order of their
// declaration, so if every candidate has a root, they pair off.
static bool declare_namesakes(static_namer *self, uint64_t (*roots)[2], size_t count) {
    if (!list_candidates(self, &self->heap->roots.items[roots[0][1]])) return false;
    size_t found = self->candidates.count;
    if (found != 1 && (found != count || !are_of_one_module(self))) return true;
    for (size_t i = 0; i < count; i++) {
        tl_heap_root *root = &self->heap->roots.items[roots[i][1]];
        root->declaration = describe_static(self, self->candidates.items[found == 1 ? 0 : count - 1 - i]);
        root->namesake = found == 1 ? 0 : (uint8_t)i;
    }
    return tl_ok(self->scratch.diag);
}

static bool declare_named_roots(static_namer *self) {
    const tl_heap *heap = self->heap;
    uint64_t(*keyed)[2] = tl_alloc(&self->scratch, heap->roots.count, sizeof *keyed); // A key, and the root.
    size_t count = 0;
    for (size_t i = 0; keyed && i < heap->roots.count; i++) {
        const tl_heap_root *root = &heap->roots.items[i];
        if (!root->field) continue;
        keyed[count][0] =
            tl_pair(tl_first_static_named(self->system, root->field), tl_object_type(heap, root->object));
        keyed[count++][1] = i;
        if (!tl_map_put(&self->scratch, &self->named_objects, root->object, 0)) return false;
    }
    tl_sort(keyed, count, sizeof *keyed, compare_by_name_and_type);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && keyed[end][0] == keyed[start][0]) end++;
        uint32_t first = (uint32_t)(keyed[start][0] >> 32);
        bool is_new_name = !start || keyed[start - 1][0] >> 32 != first;
        if (is_new_name && !list_namesakes(self, first)) return false;
        if (!declare_namesakes(self, keyed + start, end - start)) return false;
    }
    return keyed != NULL;
}

// The statics that the runtime does not name, without those that could hold anything. The list is the
// system's.
static bool list_unlisted_statics(static_namer *self) {
    tl_type_system *system = self->system;
    while (system->statics_sifted < system->statics.count) {
        uint32_t i = (uint32_t)system->statics_sifted++;
        const tl_static_field *field = &system->statics.items[i];
        const char *owner =
            system->modules.items[field->type.module].table->types.items[field->type.type].name;
        if (field->member->storage != TL_STORAGE_THREAD && !strchr(owner, '`')) continue;
        uint32_t type = type_of_static(self, field);
        if (type == TL_UNKNOWN_TERM || strcmp(tl_name_of_term(system, type), "System.Object") == 0) continue;
        if (!TL_PUSH(system->arena, &system->unlisted_statics, tl_pair(i, type))) return false;
    }
    return true;
}

// A library's static counts only if it has the object's very type, or there would be no end of candidates.
static uint32_t guess_static(static_namer *self, tl_storage storage, uint32_t term) {
    tl_type_system *system = self->system;
    uint32_t guess = NO_GUESS;
    TL_EACH(const uint64_t, entry, &system->unlisted_statics) {
        uint32_t index = (uint32_t)(*entry >> 32), type = (uint32_t)*entry;
        const tl_static_field *field = &system->statics.items[index];
        bool is_same = tl_term_at(system, type)->name == tl_term_at(system, term)->name;
        if (field->member->storage != storage ||
            (!is_same && !system->modules.items[field->type.module].is_own) ||
            !tl_term_fits(system, term, type))
            continue;
        if (guess != NO_GUESS) return NO_GUESS;
        guess = index;
    }
    return guess;
}

static bool add_guessed_root(static_namer *self, tl_storage storage, uint32_t object) {
    const tl_heap *heap = self->heap;
    uint32_t term = term_of_object(self, object);
    // Literals and other leaves share the statics' arrays, and hold nothing that could leak.
    if (heap->edge_starts[object] == heap->edge_starts[object + 1] || term == TL_UNKNOWN_TERM ||
        tl_map_get(&self->named_objects, object) != TL_NONE)
        return true;
    uint32_t guess = tl_map_get(&self->guesses, tl_pair(storage, term));
    if (guess == TL_NONE) guess = guess_static(self, storage, term);
    if (!tl_map_put(&self->scratch, &self->guesses, tl_pair(storage, term), guess)) return false;
    if (guess == NO_GUESS) return true;
    tl_field *declaration = describe_static(self, guess);
    const char *name = self->system->statics.items[guess].member->name;
    const char *label = tl_static_label(heap->arena, name, storage == TL_STORAGE_THREAD);
    if (!declaration || !label) return false;
    declaration->certainty = TL_FIELD_PROBABLE;
    return TL_PUSH(&self->scratch, &self->found,
                   (tl_heap_root){.label = label,
                                  .field = name,
                                  .kind = TL_ROOT_STATIC,
                                  .object = object,
                                  .declaration = declaration});
}

static bool guess_elements(static_namer *self, tl_storage storage, uint32_t array) {
    const tl_heap *heap = self->heap;
    if (tl_map_get(&self->named_objects, array) != TL_NONE) return true;
    if (!tl_map_put(&self->scratch, &self->named_objects, array, 0)) return false;
    for (uint32_t edge = heap->edge_starts[array]; edge < heap->edge_starts[array + 1]; edge++)
        if (!add_guessed_root(self, storage, heap->edges[edge])) return false;
    return true;
}

// Statics lie in arrays of Object that handles hold. A thread's lie one such array further down.
static bool guess_unnamed_roots(static_namer *self) {
    const tl_heap *heap = self->heap;
    uint32_t objects = tl_find_heap_type(heap, "System.Object[]");
    TL_EACH(const tl_heap_root, root, &heap->roots) {
        if (root->kind == TL_ROOT_STATIC || tl_object_type(heap, root->object) != objects) continue;
        if (root->kind == TL_ROOT_HANDLE && !guess_elements(self, TL_STORAGE_STATIC, root->object))
            return false;
        for (uint32_t edge = heap->edge_starts[root->object]; edge < heap->edge_starts[root->object + 1];
             edge++)
            if (tl_object_type(heap, heap->edges[edge]) == objects &&
                !guess_elements(self, TL_STORAGE_THREAD, heap->edges[edge]))
                return false;
    }
    return true;
}

bool tl_name_statics(tl_type_system *system, const uint32_t *terms, tl_heap *heap) {
    static_namer self = {
        .scratch = tl_arena_new(heap->arena->diag), .system = system, .terms = terms, .heap = heap};
    bool ok = declare_named_roots(&self) && list_unlisted_statics(&self) && guess_unnamed_roots(&self);
    TL_EACH(const tl_heap_root, root, &self.found) ok = ok && TL_PUSH(heap->arena, &heap->roots, *root);
    tl_arena_free(&self.scratch);
    return ok;
}
