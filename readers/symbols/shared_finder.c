#include "readers/symbols/shared_finder.h"

static const tl_symbol_finder *lock(const tl_shared_finder *shared) {
    tl_os_lock(shared->monitor);
    return &shared->finder;
}

static void unlock(const tl_shared_finder *shared) {
    tl_os_unlock(shared->monitor);
}

static const tl_symbols *find(void *context, const tl_module *module) {
    const tl_symbol_finder *finder = lock(context);
    const tl_symbols *answer = finder->find(finder->context, module);
    unlock(context);
    return answer;
}

static bool read_il(void *context, tl_arena *arena, const tl_module *module, uint32_t method,
                    tl_method_il *il) {
    const tl_symbol_finder *finder = lock(context);
    bool answer = finder->read_il(finder->context, arena, module, method, il);
    unlock(context);
    return answer;
}

static bool name_method(void *context, tl_arena *arena, const tl_module *module, uint32_t method,
                        tl_member_name *name) {
    const tl_symbol_finder *finder = lock(context);
    bool answer = finder->name_method(finder->context, arena, module, method, name);
    unlock(context);
    return answer;
}

static uint32_t outermost_type(void *context, const tl_module *module, uint32_t method) {
    const tl_symbol_finder *finder = lock(context);
    uint32_t answer = finder->outermost_type(finder->context, module, method);
    unlock(context);
    return answer;
}

static uint32_t precompiled_entry(void *context, const tl_module *module, uint32_t method) {
    const tl_symbol_finder *finder = lock(context);
    uint32_t answer = finder->precompiled_entry(finder->context, module, method);
    unlock(context);
    return answer;
}

static bool read_precompiled_map(void *context, tl_arena *arena, const tl_module *module, uint32_t address,
                                 tl_il_map *map) {
    const tl_symbol_finder *finder = lock(context);
    bool answer = finder->read_precompiled_map(finder->context, arena, module, address, map);
    unlock(context);
    return answer;
}

tl_symbol_finder tl_locking_finder(tl_shared_finder *shared) {
    if (!shared->finder.find) return shared->finder;
    return (tl_symbol_finder){
        find, read_il, name_method, outermost_type, precompiled_entry, read_precompiled_map, shared};
}
