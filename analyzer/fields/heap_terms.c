#include "analyzer/fields/heap_terms.h"

#include "model/symbols.h"

typedef struct {
    tl_arena scratch;
    tl_type_system *system;
    const tl_heap *heap;
    const uint32_t *modules;
    uint32_t *terms; // Beside the reported types.
    tl_u32_array arguments;
} term_finder;

static uint32_t definition_of(term_finder *self, const tl_reported_type *type) {
    uint32_t module = type->module == TL_NONE ? TL_NONE : self->modules[type->module];
    uint32_t index = tl_token_index(type->token, TL_TOKEN_TYPE);
    if (module == TL_NONE || index >= self->system->modules.items[module].table->definition_count)
        return TL_UNKNOWN_TERM;
    return tl_defined_term(self->system, (tl_definition){module, index});
}

static uint32_t term_of(term_finder *self, const tl_reported_type *type) {
    self->arguments.count = 0;
    for (uint32_t i = 0; i < type->argument_count; i++)
        if (!TL_PUSH(&self->scratch, &self->arguments,
                     self->terms[self->heap->arguments.items[type->first_argument + i]]))
            return TL_UNKNOWN_TERM;
    if (type->is_array)
        return tl_array_term(self->system, type->argument_count ? self->arguments.items[0] : TL_UNKNOWN_TERM);
    return tl_generic_term(self->system, definition_of(self, type), self->arguments.items,
                           type->argument_count);
}

// An argument's name is part of its type's, so shorter names go first.
static bool find_terms(term_finder *self) {
    const tl_heap *heap = self->heap;
    uint64_t *order = TL_NEW(&self->scratch, uint64_t, heap->reported.count);
    if (!order || !(self->terms = TL_NEW(&self->scratch, uint32_t, heap->reported.count))) return false;
    for (uint32_t i = 0; i < heap->reported.count; i++)
        order[i] = tl_pair((uint32_t)strlen(heap->reported.items[i].name), i);
    tl_sort(order, heap->reported.count, sizeof *order, tl_compare_u64);
    for (size_t i = 0; i < heap->reported.count; i++)
        self->terms[(uint32_t)order[i]] = term_of(self, &heap->reported.items[(uint32_t)order[i]]);
    return tl_ok(self->scratch.diag);
}

const uint32_t *tl_terms_of_heap(tl_arena *arena, tl_type_system *system, const tl_heap *heap,
                                 const uint32_t *modules) {
    term_finder self = {
        .scratch = tl_arena_new(arena->diag), .system = system, .heap = heap, .modules = modules};
    uint32_t *terms = find_terms(&self) ? TL_NEW(arena, uint32_t, heap->types.count) : NULL;
    for (size_t i = 0; terms && i < heap->reported.count; i++)
        if (heap->reported.items[i].has_instances) terms[heap->reported.items[i].type] = self.terms[i];
    tl_arena_free(&self.scratch);
    return terms;
}

void tl_mark_delegates(const tl_type_system *system, const uint32_t *terms, tl_heap *heap) {
    for (size_t i = 0; i < heap->types.count; i++) {
        const tl_table_type *definition = tl_definition_of(system, terms[i]);
        heap->types.items[i].is_delegate = definition && definition->flags & TL_TYPE_IS_DELEGATE;
    }
}
