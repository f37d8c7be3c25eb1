// Numbers as people read them. The results are values: printf("%s", tl_show_bytes(size).text).
#pragma once

#include <stdint.h>

#define TL_NS_PER_MS 1000000
#define TL_NS_PER_SECOND 1000000000

typedef struct {
    char text[40];
} tl_shown;

tl_shown tl_show_count(int64_t count);  // 12,345
tl_shown tl_show_bytes(int64_t bytes);  // 70.3 KB, in steps of 1024
tl_shown tl_show_duration(int64_t ns);  // 12.3 ms, 1.25 s
tl_shown tl_show_percent(double share); // 59.9%

// "" for one and "s" for any other number.
static inline const char *tl_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}
