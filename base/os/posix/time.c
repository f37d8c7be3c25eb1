#include "base/os/time.h"

#include "base/units.h"

int64_t tl_os_monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * TL_NS_PER_SECOND + now.tv_nsec;
}

bool tl_os_utc_date(int64_t seconds, struct tm *date) {
    time_t time = (time_t)seconds;
    return gmtime_r(&time, date) != NULL;
}

int64_t tl_os_unix_seconds(struct tm date) {
    return timegm(&date);
}
