// xxHash, compiled into the caller: most keys are short, and a call would cost as much as the hash.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>
