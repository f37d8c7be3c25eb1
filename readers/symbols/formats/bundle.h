// A single-file app: a native launcher, then the app's files, then a list of them.
#pragma once

#include "base/arena.h"
#include "base/cursor.h"

typedef struct {
    tl_bytes file;
    uint32_t version, entry_count;
    tl_cursor entries;
} tl_bundle;

// False when the bytes are no bundle. They are borrowed.
bool tl_open_bundle(tl_bundle *bundle, tl_bytes file);
// The file of this name, decompressed. False when it is absent or damaged, or there is no memory.
bool tl_bundle_member(tl_arena *arena, const tl_bundle *bundle, const char *name, tl_bytes *member);
