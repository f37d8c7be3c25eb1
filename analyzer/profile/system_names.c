#include "analyzer/profile/system_names.h"

bool tl_index_system_names(tl_arena *arena, const tl_kernel_samples *kernel, tl_system_names *names) {
    const tl_capture *capture = kernel->capture;
    *names = (tl_system_names){.capture = capture};
    for (uint32_t i = 0; i < capture->named_threads.count; i++) {
        const tl_named_thread *thread = &capture->named_threads.items[i];
        if (thread->process_id == capture->process_id && !tl_map_put(arena, &names->by_thread, thread->id, i))
            return false;
    }
    return true;
}

static const char *system_name_of(const tl_system_names *names, uint32_t thread_id) {
    uint32_t named = tl_map_get(&names->by_thread, thread_id);
    return named == TL_NONE ? NULL : names->capture->named_threads.items[named].name;
}

const char *tl_given_name_of(const tl_system_names *names, uint32_t thread_id) {
    const char *name = system_name_of(names, thread_id), *program = system_name_of(names, 0);
    return name && program && strcmp(name, program) == 0 ? NULL : name;
}
