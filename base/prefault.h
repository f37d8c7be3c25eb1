// Has another core fetch the pages of fresh arrays while their owner starts on them. On a large heap, the
// kernel's clearing of pages is a third of the time. It is only a hint: it changes no byte, and may do
// nothing.
#pragma once

#include "base/diag.h"
#include "base/os/thread.h"

#include <stddef.h>

enum {
    TL_MOST_PREFAULTED = 6
};

typedef struct {
    void *arrays[TL_MOST_PREFAULTED]; // Unused ones are NULL.
    size_t size;                      // Of each, in bytes.
    tl_os_thread *thread;
} tl_prefault;

void tl_prefault_start(tl_prefault *prefault, const tl_diag *diag);
// Call it before any of the arrays is freed or resized.
void tl_prefault_finish(tl_prefault *prefault);
