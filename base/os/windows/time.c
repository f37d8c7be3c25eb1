#include "base/os/time.h"

#include "base/os/windows/win32.h"
#include "base/units.h"

enum {
    NS_PER_TICK = 100,
    TICKS_PER_SECOND = TL_NS_PER_SECOND / NS_PER_TICK,
    FIRST_TM_YEAR = 1900
};

// A FILETIME counts from 1601, and a SYSTEMTIME ends with the year 30827.
#define SECONDS_BEFORE_1970 11644473600
#define LATEST_SECOND 910670515199

// The runtime stamps its events with the same counter.
int64_t tl_os_monotonic_ns(void) {
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return count.QuadPart / rate.QuadPart * TL_NS_PER_SECOND +
           count.QuadPart % rate.QuadPart * TL_NS_PER_SECOND / rate.QuadPart;
}

uint64_t tl_ticks_of(FILETIME time) {
    return (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

// Unsigned, because a file can have any date.
int64_t tl_unix_ns_of(FILETIME time) {
    return (int64_t)((tl_ticks_of(time) - SECONDS_BEFORE_1970 * TICKS_PER_SECOND) * NS_PER_TICK);
}

int64_t tl_os_unix_ns(void) {
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return tl_unix_ns_of(now);
}

void tl_os_sleep_ms(int milliseconds) {
    Sleep((DWORD)milliseconds);
}

// The C library's own calendar begins with 1970.
bool tl_os_utc_date(int64_t seconds, struct tm *date) {
    if (seconds < -SECONDS_BEFORE_1970 || seconds > LATEST_SECOND) return false;
    uint64_t ticks = (uint64_t)(seconds + SECONDS_BEFORE_1970) * TICKS_PER_SECOND;
    SYSTEMTIME parts;
    if (!FileTimeToSystemTime(&(FILETIME){(DWORD)ticks, (DWORD)(ticks >> 32)}, &parts)) return false;
    *date = (struct tm){.tm_year = parts.wYear - FIRST_TM_YEAR,
                        .tm_mon = parts.wMonth - 1,
                        .tm_mday = parts.wDay,
                        .tm_wday = parts.wDayOfWeek,
                        .tm_hour = parts.wHour,
                        .tm_min = parts.wMinute,
                        .tm_sec = parts.wSecond};
    return true;
}

int64_t tl_os_unix_seconds(struct tm date) {
    return _mkgmtime64(&date);
}
