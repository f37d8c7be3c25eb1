#include "dotnet/activities.h"

// A path is a series of nibbles, the high one of each byte first. 1 to 10 stand for themselves.
enum {
    NIBBLES = 2 * TL_ACTIVITY_PATH_SIZE,
    OVERFLOW_MARK = 11,   // The number that follows stands for a path that did not fit.
    ONE_BYTE_FOLLOWS = 12 // And so on, up to four, from the next whole byte.
};

static unsigned nibble_at(const tl_activity_path *path, unsigned index) {
    return path->bytes[index / 2] >> (index % 2 ? 0 : 4) & 15;
}

// Zeros are passed over, because some runtimes leave a zero byte after a number from 256 to 4,095.
static unsigned start_of_last_number(const tl_activity_path *path) {
    unsigned last = 0, previous_code = 0;
    for (unsigned at = 0; at < NIBBLES;) {
        unsigned code = nibble_at(path, at);
        if (code && previous_code != OVERFLOW_MARK) last = at;
        previous_code = code;
        at = code < ONE_BYTE_FOLLOWS ? at + 1 : 2 * (at / 2 + 2 + code - ONE_BYTE_FOLLOWS);
    }
    return last;
}

bool tl_leave_activity(tl_activity_path *path) {
    unsigned last = start_of_last_number(path), kept_bytes = (last + 1) / 2;
    if (last % 2) path->bytes[last / 2] &= 0xf0;
    memset(path->bytes + kept_bytes, 0, sizeof path->bytes - kept_bytes);
    return last > 0;
}
