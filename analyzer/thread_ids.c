#include "analyzer/thread_ids.h"

#include <stdlib.h>
#include <string.h>

bool tl_is_id_list(const char *text) {
    return !text[strspn(text, "0123456789, ")];
}

bool tl_lists_id(const char *ids, uint64_t id) {
    for (char *end = NULL; *(ids += strspn(ids, ", ")); ids = end)
        if (strtoull(ids, &end, 10) == id) return true;
    return false;
}
