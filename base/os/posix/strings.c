#include "base/os/strings.h"

#include <string.h>
#include <strings.h>

int tl_compare_any_case(const char *a, const char *b) {
    return strcasecmp(a, b);
}

int tl_compare_start_any_case(const char *a, const char *b, size_t length) {
    return strncasecmp(a, b, length);
}

const char *tl_find_any_case(const char *text, const char *wanted) {
    return strcasestr(text, wanted);
}

const void *tl_find_bytes(const void *bytes, size_t size, const void *wanted, size_t wanted_size) {
    return memmem(bytes, size, wanted, wanted_size);
}

char *tl_cut_field(char **rest, const char *separators) {
    return strsep(rest, separators);
}
