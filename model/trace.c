#include "model/trace.h"

const tl_lock_wait *tl_wait_at(const tl_wait_array *waits, uint64_t thread_id, int64_t time) {
    size_t low = 0;
    for (size_t high = waits->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const tl_lock_wait *wait = &waits->items[middle];
        if (wait->thread_id < thread_id || (wait->thread_id == thread_id && wait->start <= time))
            low = middle + 1;
        else
            high = middle;
    }
    const tl_lock_wait *last = low ? &waits->items[low - 1] : NULL;
    return last && last->thread_id == thread_id && time <= last->end ? last : NULL;
}
