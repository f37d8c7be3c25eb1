// The clock and the calendar.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

// Since an unknown moment. It never goes back.
int64_t tl_os_monotonic_ns(void);
// Since 1970.
int64_t tl_os_unix_ns(void);
void tl_os_sleep_ms(int milliseconds);
// Between seconds since 1970 and a date in UTC.
bool tl_os_utc_date(int64_t seconds, struct tm *date);
int64_t tl_os_unix_seconds(struct tm date);
