#include "base/os/memory.h"

// Windows lets nobody overwrite a mapped file, so a language server would break the user's next build.
void *tl_os_map(int descriptor, size_t size) {
    (void)descriptor, (void)size;
    return NULL;
}

void tl_os_unmap(void *start, size_t size) {
    (void)start, (void)size;
}

void tl_os_prefer_huge_pages(void *start, size_t size) {
    (void)start, (void)size;
}

bool tl_os_populate(void *start, size_t size) {
    (void)start, (void)size;
    return false;
}
