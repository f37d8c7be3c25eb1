// The ids that EventSource gives to activities. An id's first 12 bytes are a path of numbers, and the path of
// a nested activity starts with that of the one around it.
#pragma once

#include "base/cursor.h"

enum {
    TL_ACTIVITY_PATH_SIZE = 12
};

typedef struct {
    uint8_t bytes[TL_ACTIVITY_PATH_SIZE]; // Zeroed: no activity.
} tl_activity_path;

// `id` is a GUID, or NULL.
static inline tl_activity_path tl_activity_path_of(const uint8_t *id) {
    tl_activity_path path = {0};
    if (id) memcpy(path.bytes, id, sizeof path.bytes);
    return path;
}

// For maps. It is 0 for no activity.
static inline uint64_t tl_activity_key(const tl_activity_path *path) {
    return tl_load_u64(path->bytes) ^ tl_load_u32(path->bytes + 8) * 0x9e3779b97f4a7c15U;
}

// Makes the path that of the enclosing activity. False if there is none.
bool tl_leave_activity(tl_activity_path *path);
