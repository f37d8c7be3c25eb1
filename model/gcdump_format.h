// What the reader and the writer of .gcdump files agree on.
#pragma once

#include <stdint.h>

#define TL_GCDUMP_MAGIC "!FastSerialization.1"
#define TL_GCDUMP_OWN_TOOL "tracelift"
// The format has no flag for a partial heap, so the log of a file of our own starts with this and the loss.
#define TL_GCDUMP_INCOMPLETE "This snapshot is incomplete: "
// Times count 100 ns from the year 1.
#define TL_GCDUMP_UNIX_EPOCH INT64_C(621355968000000000)
#define TL_GCDUMP_NS_PER_TICK 100

enum {
    TL_GCDUMP_NULL = 1,
    TL_GCDUMP_REFERENCE = 2,
    TL_GCDUMP_BEGIN = 4,
    TL_GCDUMP_END = 6,
    TL_GCDUMP_BYTE = 8,
    TL_GCDUMP_INT16 = 9,
    TL_GCDUMP_INT32 = 10,
    TL_GCDUMP_INT64 = 11,
    TL_GCDUMP_REGION = 12,
    TL_GCDUMP_STRING = 13,
};

enum {
    TL_GCDUMP_VERSION = 10,
    TL_GCDUMP_OLDEST_VERSION = 9
};
