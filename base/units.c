#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

tl_shown tl_show_count(int64_t count) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    tl_shown shown = {{0}};
    char *out = shown.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && digits[i - 1] != '-' && (length - i) % 3 == 0) *out++ = ',';
        *out++ = digits[i];
    }
    return shown;
}

tl_shown tl_show_bytes(int64_t bytes) {
    static const char prefixes[] = "KMGTPE";
    tl_shown shown;
    if (bytes > -1024 && bytes < 1024) {
        snprintf(shown.text, sizeof shown.text, "%" PRId64 " B", bytes);
        return shown;
    }
    double value = (double)bytes / 1024;
    const char *prefix = prefixes;
    for (; fabs(value) >= 1023.95; prefix++) value /= 1024;
    snprintf(shown.text, sizeof shown.text, "%.1f %cB", value, *prefix);
    return shown;
}

tl_shown tl_show_duration(int64_t ns) {
    tl_shown shown;
    double ms = (double)ns / TL_NS_PER_MS;
    if (ns == 0) return (tl_shown){"0 ms"};
    if (fabs(ms) < 1)
        snprintf(shown.text, sizeof shown.text, "%.3f ms", ms);
    else if (fabs(ms) < 999.95)
        snprintf(shown.text, sizeof shown.text, "%.1f ms", ms);
    else
        snprintf(shown.text, sizeof shown.text, "%.2f s", ms / 1000);
    return shown;
}

tl_shown tl_show_percent(double share) {
    tl_shown shown;
    if (share > 0 && share < 0.0005) return (tl_shown){"<0.1%"};
    snprintf(shown.text, sizeof shown.text, "%.1f%%", share * 100);
    return shown;
}
