// xxHash, compiled into the caller: most keys are short, and a call would cost as much as the hash.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// The hash of some bytes together with a key. XXH3 merely XORs its seed into a short input, so small keys
// would collide with short inputs that differ by as little. The key is scattered first.
static inline uint64_t tl_hash_with(const void *bytes, size_t size, uint64_t key) {
    return XXH3_64bits_withSeed(bytes, size, XXH3_64bits(&key, sizeof key));
}

// A text that is NULL leaves the key as it is.
static inline uint64_t tl_hash_text_with(const char *text, uint64_t key) {
    return text ? tl_hash_with(text, strlen(text), key) : key;
}
