#include "base/prefault.h"

#include "base/os/memory.h"
#include "base/parallel.h"

#include <stdint.h>

enum {
    STEP = 2 << 20 // A huge page.
};

// Takes one step in each array in turn, because the owner fills all the arrays at the same pace.
static void *populate(void *context) {
    const tl_prefault *prefault = context;
    for (size_t done = STEP; done + STEP <= prefault->size; done += STEP) {
        for (size_t i = 0; i < TL_MOST_PREFAULTED && prefault->arrays[i]; i++) {
            uint8_t *at = (uint8_t *)prefault->arrays[i] + done;
            if (!tl_os_populate(at - (uintptr_t)at % STEP, STEP)) return NULL;
        }
    }
    return NULL;
}

void tl_prefault_start(tl_prefault *prefault, const tl_diag *diag) {
    bool pays = prefault->size >= 2 * (size_t)STEP && tl_thread_count(diag) > 1;
    prefault->thread = pays ? tl_os_start_thread(populate, prefault) : NULL;
}

void tl_prefault_finish(tl_prefault *prefault) {
    if (prefault->thread) tl_os_join(prefault->thread);
    prefault->thread = NULL;
}
