#include "base/os/time.h"

#include "base/units.h"

#include <poll.h>

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * TL_NS_PER_SECOND + now.tv_nsec;
}

// The runtime stamps its events with the same clock.
int64_t tl_os_monotonic_ns(void) {
#ifdef __APPLE__
    return read_clock(CLOCK_UPTIME_RAW);
#else
    return read_clock(CLOCK_MONOTONIC);
#endif
}

int64_t tl_os_unix_ns(void) {
    return read_clock(CLOCK_REALTIME);
}

void tl_os_sleep_ms(int milliseconds) {
    poll(NULL, 0, milliseconds);
}

bool tl_os_utc_date(int64_t seconds, struct tm *date) {
    time_t time = (time_t)seconds;
    return gmtime_r(&time, date) != NULL;
}

int64_t tl_os_unix_seconds(struct tm date) {
    return timegm(&date);
}
