#include "recorder/os/latch.h"

#include "base/os/file.h"

#include <sys/eventfd.h>

int tl_new_latch(void) {
    return eventfd(0, EFD_CLOEXEC);
}

void tl_set_latch(int latch) {
    eventfd_write(latch, 1);
}

bool tl_await_latch(int latch, int milliseconds) {
    return tl_os_wait_for_input(latch, milliseconds);
}

void tl_free_latch(int latch) {
    if (latch >= 0) tl_os_close(latch);
}
