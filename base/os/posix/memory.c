#include "base/os/memory.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

void *tl_os_map(int descriptor, size_t size) {
    void *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    return start == MAP_FAILED ? NULL : start;
}

void tl_os_unmap(void *start, size_t size) {
    munmap(start, size);
}

#if defined MADV_HUGEPAGE || defined MADV_POPULATE_WRITE
static bool advise(void *start, size_t size, int advice) {
    size_t offset = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    return madvise((uint8_t *)start - offset, size + offset, advice) == 0;
}
#endif

void tl_os_prefer_huge_pages(void *start, size_t size) {
#ifdef MADV_HUGEPAGE
    advise(start, size, MADV_HUGEPAGE);
#else
    (void)start, (void)size;
#endif
}

bool tl_os_populate(void *start, size_t size) {
#ifdef MADV_POPULATE_WRITE
    return advise(start, size, MADV_POPULATE_WRITE);
#else
    (void)start, (void)size;
    return false;
#endif
}
