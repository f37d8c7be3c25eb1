#include "analyzer/fields/references.h"

#include "analyzer/fields/layout.h"
#include "analyzer/fields/subtyping.h"
#include "base/hash.h"
#include "base/text.h"
#include "dotnet/heap_types.h"

enum {
    MOST_CANDIDATES_NAMED = 4,
    MOST_REMEMBERED_SHAPES = 1 << 18,
    // A path's key has room for a type and a field's number.
    MOST_TYPES = 1 << 23,
};

typedef enum {
    NO_NAMES,
    BY_ORDER,
    BY_TYPE, // The order is not known, or repeats as in an array of structs.
} naming_method;

typedef struct {
    const tl_layout *layout; // NULL until an object of the type has a reference.
    naming_method method;
    bool is_delegate;
    bool may_be_collectible;
} type_plan;

typedef struct {
    tl_arena scratch;
    tl_type_system *system;
    const uint32_t *terms;
    tl_heap *heap;
    type_plan *plans;
    uint32_t loader_allocator; // That type; TL_NONE if the heap has none.
    // A shape is a type with the types of its references. Most objects repeat one.
    tl_map shapes; // To a place in `numbers`.
    tl_byte_array numbers;
    tl_map by_target; // From a type and a target's type to a number, for BY_TYPE.
    tl_map ambiguous; // From a type and a set of its slots to a number.
} reference_namer;

typedef struct {
    uint8_t slots[TL_MOST_SLOTS];
    size_t count;
} candidates;

static bool make_plan(reference_namer *self, uint32_t type) {
    const tl_heap_type *facts = &self->heap->types.items[type];
    const tl_layout *layout = tl_layout_of(self->system, self->terms[type]);
    type_plan *plan = &self->plans[type];
    *plan = (type_plan){.layout = layout, .is_delegate = facts->is_delegate};
    plan->may_be_collectible = !tl_is_framework_type(facts) || strchr(facts->name, '[');
    if (!layout->is_known || !layout->slots.count) return true;
    plan->method = layout->is_ordered && !facts->is_array ? BY_ORDER : BY_TYPE;
    TL_EACH(const tl_slot, slot, &layout->slots) {
        if (!TL_PUSH(self->heap->arena, &self->heap->fields[type], slot->field)) return false;
    }
    return true;
}

static bool slot_fits(reference_namer *self, uint32_t type, size_t slot, uint32_t target) {
    if (self->plans[type].is_delegate &&
        !tl_delegate_field_may_hold(self->heap->fields[type].items[slot].name,
                                    &self->heap->types.items[target]))
        return false;
    return tl_term_fits(self->system, self->terms[target], self->plans[type].layout->slots.items[slot].type);
}

static tl_field describe_candidates(reference_namer *self, uint32_t type, const candidates *found) {
    tl_text text = {0};
    tl_field field = {.certainty = TL_FIELD_AMBIGUOUS, .is_own = true};
    for (size_t i = 0; i < found->count; i++) {
        const tl_field *candidate = &self->heap->fields[type].items[found->slots[i]];
        field.is_own &= candidate->is_own;
        if (i > MOST_CANDIDATES_NAMED) continue;
        tl_text_add_string(&self->scratch, &text, i ? "|" : "");
        tl_text_add_string(&self->scratch, &text, i < MOST_CANDIDATES_NAMED ? candidate->name : "…");
    }
    field.name = tl_keep_name(self->system, tl_text_string(&text), text.count);
    TL_RELEASE(&self->scratch, &text);
    return field;
}

// 0 if no slot fits, or the type has run out of numbers.
static uint8_t number_for(reference_namer *self, uint32_t type, const candidates *found) {
    if (found->count < 2) return found->count ? (uint8_t)(found->slots[0] + 1) : 0;
    tl_field_array *fields = &self->heap->fields[type];
    uint32_t *number =
        tl_map_at(&self->scratch, &self->ambiguous, tl_hash_with(found->slots, found->count, type));
    if (!number || *number != TL_NONE) return number ? (uint8_t)*number : 0;
    *number = 0;
    if (fields->count == UINT8_MAX) return 0;
    tl_field field = describe_candidates(self, type, found);
    if (TL_PUSH(self->heap->arena, fields, field)) *number = (uint32_t)fields->count;
    return (uint8_t)*number;
}

static uint8_t number_among(reference_namer *self, uint32_t type, uint32_t target, size_t first, size_t end) {
    candidates found = {.count = 0};
    for (size_t slot = first; slot < end; slot++)
        if (slot_fits(self, type, slot, target)) found.slots[found.count++] = (uint8_t)slot;
    return number_for(self, type, &found);
}

static void name_by_type(reference_namer *self, uint32_t type, uint32_t first, uint32_t end) {
    const tl_heap *heap = self->heap;
    size_t slots = self->plans[type].layout->slots.count;
    if (slots == 1) memset(heap->edge_fields + first, 1, end - first);
    for (uint32_t edge = first; slots > 1 && edge < end; edge++) {
        uint32_t target = tl_object_type(heap, heap->edges[edge]);
        uint32_t number = tl_map_get(&self->by_target, tl_pair(type, target));
        if (number == TL_NONE) {
            number = number_among(self, type, target, 0, slots);
            tl_map_put(&self->scratch, &self->by_target, tl_pair(type, target), number);
        }
        heap->edge_fields[edge] = (uint8_t)number;
    }
}

// Leaves the numbers 0 if the references fit the layout in no way.
static void match_from_both_ends(reference_namer *self, uint32_t type, const uint32_t *targets, size_t count,
                                 uint8_t *numbers) {
    size_t slots = self->plans[type].layout->slots.count, earliest[TL_MOST_SLOTS];
    for (size_t i = 0, slot = 0; i < count; i++, slot++) {
        while (slot < slots && !slot_fits(self, type, slot, targets[i])) slot++;
        if (slot == slots) return;
        earliest[i] = slot;
    }
    for (size_t i = count, end = slots; i--; end--) {
        while (end > earliest[i] + 1 && !slot_fits(self, type, end - 1, targets[i])) end--;
        // A delegate's target is its first field, and a static method's is the delegate itself.
        bool is_target = self->plans[type].is_delegate && !i;
        numbers[i] = number_among(self, type, targets[i], earliest[i], is_target ? earliest[i] + 1 : end);
    }
}

static void name_by_order(reference_namer *self, uint32_t type, uint32_t first, uint32_t end) {
    const tl_heap *heap = self->heap;
    size_t count = end - first, slots = self->plans[type].layout->slots.count;
    uint8_t *numbers = heap->edge_fields + first;
    for (size_t i = 0; count == slots && i < count; i++) numbers[i] = (uint8_t)(i + 1);
    if (count >= slots) return;
    uint32_t targets[TL_MOST_SLOTS];
    for (size_t i = 0; i < count; i++) targets[i] = tl_object_type(heap, heap->edges[first + i]);
    uint64_t shape = tl_hash_with(targets, count * sizeof *targets, type);
    uint32_t known = tl_map_get(&self->shapes, shape);
    if (known != TL_NONE && self->numbers.items[known] == count) {
        memcpy(numbers, self->numbers.items + known + 1, count);
        return;
    }
    match_from_both_ends(self, type, targets, count, numbers);
    if (self->shapes.count == MOST_REMEMBERED_SHAPES ||
        !TL_RESERVE(&self->scratch, &self->numbers, count + 1) ||
        !tl_map_put(&self->scratch, &self->shapes, shape, (uint32_t)self->numbers.count))
        return;
    self->numbers.items[self->numbers.count++] = (uint8_t)count;
    memcpy(self->numbers.items + self->numbers.count, numbers, count);
    self->numbers.count += count;
}

// Before its fields, an object of a collectible type refers to its loader allocator.
static bool begins_with_loader(const reference_namer *self, uint32_t type, uint32_t edge) {
    return self->loader_allocator != TL_NONE && self->plans[type].may_be_collectible &&
           tl_object_type(self->heap, self->heap->edges[edge]) == self->loader_allocator;
}

static bool name_objects(reference_namer *self) {
    const tl_heap *heap = self->heap;
    size_t dependent = 0;
    for (uint32_t object = 0; object < heap->object_count; object++) {
        uint32_t first = heap->edge_starts[object], end = heap->edge_starts[object + 1];
        for (; dependent < heap->dependents.count && heap->dependents.items[dependent] >> 32 == object;
             dependent++)
            end--;
        if (first == end) continue;
        uint32_t type = tl_object_type(heap, object);
        if (TL_UNLIKELY(!self->plans[type].layout) && !make_plan(self, type)) return false;
        if (self->plans[type].method == NO_NAMES) continue;
        if (begins_with_loader(self, type, first)) first++;
        (self->plans[type].method == BY_ORDER ? name_by_order : name_by_type)(self, type, first, end);
    }
    return tl_ok(self->scratch.diag);
}

bool tl_name_references(tl_type_system *system, const uint32_t *terms, tl_heap *heap) {
    if (heap->types.count >= MOST_TYPES) return true;
    reference_namer self = {.scratch = tl_arena_new(heap->arena->diag),
                            .system = system,
                            .terms = terms,
                            .heap = heap,
                            .loader_allocator = tl_find_heap_type(heap, TL_LOADER_ALLOCATOR)};
    bool ok = (self.plans = TL_NEW(&self.scratch, type_plan, heap->types.count)) &&
              (heap->fields = TL_NEW(heap->arena, tl_field_array, heap->types.count)) &&
              (heap->edge_fields = TL_BLOCK(heap->arena, uint8_t, heap->edge_starts[heap->object_count])) &&
              name_objects(&self);
    tl_arena_free(&self.scratch);
    return ok;
}
