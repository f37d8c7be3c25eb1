#include "base/os/strings.h"

#include <string.h>

int tl_compare_any_case(const char *a, const char *b) {
    return _stricmp(a, b);
}

int tl_compare_start_any_case(const char *a, const char *b, size_t length) {
    return _strnicmp(a, b, length);
}

const char *tl_find_any_case(const char *text, const char *wanted) {
    for (size_t length = strlen(wanted); _strnicmp(text, wanted, length) != 0; text++)
        if (!*text) return NULL;
    return text;
}

const void *tl_find_bytes(const void *bytes, size_t size, const void *wanted, size_t wanted_size) {
    if (!wanted_size || size < wanted_size) return wanted_size ? NULL : bytes;
    const char *at = bytes, *end = at + size - wanted_size + 1;
    for (; (at = memchr(at, *(const char *)wanted, (size_t)(end - at))); at++)
        if (memcmp(at, wanted, wanted_size) == 0) return at;
    return NULL;
}

char *tl_cut_field(char **rest, const char *separators) {
    char *field = *rest, *end = field ? strpbrk(field, separators) : NULL;
    if (end) *end++ = '\0';
    *rest = end;
    return field;
}
