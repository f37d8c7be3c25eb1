#include "base/os/memory.h"

#include "base/os/file.h"
#include "base/os/windows/win32.h"

#include <stdlib.h>

// A copy. Windows lets nobody overwrite a mapped file, so a language server would break the user's next
// build.
void *tl_os_map(int descriptor, size_t size) {
    uint8_t *copy = calloc(size, 1);
    int64_t count = 1;
    SetFilePointer(tl_handle_of(descriptor), 0, NULL, FILE_BEGIN);
    for (size_t done = 0; copy && count > 0 && done < size; done += (size_t)count)
        count = tl_os_read(descriptor, copy + done, size - done);
    if (count >= 0) return copy;
    free(copy);
    return NULL;
}

void tl_os_unmap(void *start, size_t size) {
    (void)size;
    free(start);
}

void tl_os_prefer_huge_pages(void *start, size_t size) {
    (void)start, (void)size;
}

bool tl_os_populate(void *start, size_t size) {
    (void)start, (void)size;
    return false;
}
