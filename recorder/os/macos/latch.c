#include "recorder/os/latch.h"

#include "base/units.h"

#include <sys/event.h>
#include <unistd.h>

static int change(int queue, uint16_t flags, uint32_t note) {
    return kevent(queue, &(struct kevent){.filter = EVFILT_USER, .flags = flags, .fflags = note}, 1, NULL, 0,
                  NULL);
}

// Without EV_CLEAR, the event stays set however often it is taken.
int tl_new_latch(void) {
    int queue = kqueue();
    if (queue < 0 || change(queue, EV_ADD, 0) == 0) return queue;
    close(queue);
    return -1;
}

void tl_set_latch(int latch) {
    change(latch, 0, NOTE_TRIGGER);
}

bool tl_await_latch(int latch, int milliseconds) {
    struct timespec timeout = {milliseconds / 1000, milliseconds % 1000 * TL_NS_PER_MS};
    return kevent(latch, NULL, 0, &(struct kevent){0}, 1, &timeout) > 0;
}

void tl_free_latch(int latch) {
    if (latch >= 0) close(latch);
}
