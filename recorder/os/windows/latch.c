#include "recorder/os/latch.h"

#include "base/os/windows/win32.h"

int tl_new_latch(void) {
    return tl_descriptor_of(CreateEventW(NULL, true, false, NULL));
}

void tl_set_latch(int latch) {
    SetEvent(tl_handle_of(latch));
}

bool tl_await_latch(int latch, int milliseconds) {
    return WaitForSingleObject(tl_handle_of(latch), (DWORD)milliseconds) == WAIT_OBJECT_0;
}

void tl_free_latch(int latch) {
    if (latch >= 0) CloseHandle(tl_handle_of(latch));
}
