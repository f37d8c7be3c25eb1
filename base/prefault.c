#include "base/prefault.h"

#include <stdint.h>
#include <sys/mman.h>

enum {
    STEP = 2 << 20 // A huge page.
};

// In turns, because the owner fills the arrays side by side.
static void *populate(void *context) {
#ifdef MADV_POPULATE_WRITE
    const tl_prefault *prefault = context;
    for (size_t done = STEP; done + STEP <= prefault->size; done += STEP) {
        for (size_t i = 0; i < TL_MOST_PREFAULTED && prefault->arrays[i]; i++) {
            uint8_t *at = (uint8_t *)prefault->arrays[i] + done;
            if (madvise(at - (uintptr_t)at % STEP, STEP, MADV_POPULATE_WRITE) != 0) return NULL;
        }
    }
#else
    (void)context;
#endif
    return NULL;
}

void tl_prefault_start(tl_prefault *prefault) {
    prefault->is_running = prefault->size >= 2 * (size_t)STEP &&
                           pthread_create(&prefault->thread, NULL, populate, prefault) == 0;
}

void tl_prefault_finish(tl_prefault *prefault) {
    if (prefault->is_running) pthread_join(prefault->thread, NULL);
    prefault->is_running = false;
}
