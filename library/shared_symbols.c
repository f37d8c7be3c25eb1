#include "library/shared_symbols.h"

#include "library/catalogue_state.h"

bool tl_share_symbols(tl_catalogue *catalogue, const tl_trace_set *set, tl_shared_symbols *shared) {
    tl_diag *diag = catalogue->arena.diag;
    *shared = (tl_shared_symbols){
        catalogue, diag, {.strict = diag->strict}, {tl_symbol_finder_of(set->symbols), tl_os_new_monitor()}};
    if (!shared->finder.monitor) return tl_out_of_memory(diag);
    catalogue->arena.diag = &shared->of_store;
    return true;
}

static int compare_messages(const void *a, const void *b) {
    return strcmp(((const tl_warning *)a)->message, ((const tl_warning *)b)->message);
}

// Which thread first needs a module is chance, so the warnings are sorted.
bool tl_end_sharing(tl_shared_symbols *shared) {
    tl_diag *of_store = &shared->of_store;
    shared->catalogue->arena.diag = shared->diag;
    tl_os_free_monitor(shared->finder.monitor);
    tl_sort(of_store->warnings, of_store->warning_count, sizeof *of_store->warnings, compare_messages);
    return tl_take_over_diag(shared->diag, of_store);
}
