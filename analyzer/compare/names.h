// Matches the functions or types of two builds.
//
// Compilers number what they generate by line (lines@24) or by position (<Run>b__4_1), so an edit renames it,
// and may even hand its old name to something else. Names that differ only in such numbers form a family, and
// a family's members are matched by their order, their size and their surroundings.
#pragma once

#include "base/text.h"
#include "model/comparison.h"

enum {
    TL_TRAIT_BUCKETS = 64
};

// How an item's weight is spread over the hashes of what surrounds it, such as its callers.
typedef struct {
    float above[TL_TRAIT_BUCKETS], below[TL_TRAIT_BUCKETS];
} tl_traits;

typedef struct {
    const char *name, *module, *signature; // None is NULL.
    double share;                          // Of its side's total; 0 leaves the item out.
    const tl_traits *traits;               // May be NULL.
    uint64_t loose_key;                    // A heap type's; otherwise 0.
} tl_named;

typedef struct {
    const tl_named *items;
    size_t count;
} tl_named_list;

// Appends `name` without the numbers that a rebuild changes.
bool tl_add_family_name(tl_arena *arena, tl_text *text, const char *name);

// For each base item the new item that it has become, or TL_NONE. NULL when there is no memory.
uint32_t *tl_match_names(tl_arena *arena, const tl_named_list lists[TL_SIDES]);
