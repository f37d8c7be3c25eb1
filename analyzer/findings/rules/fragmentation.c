// Gaps take more of the heap than objects do. Any sweep leaves gaps that are soon filled again, so they must
// outlast several collections of the whole heap.
#include "analyzer/findings/rule.h"

enum {
    COLLECTIONS_TO_OUTLAST = 3,
    LEAST_FREE_BYTES = 16 << 20 // Less is small beside the runtime itself.
};

// How many of the latest full collections in a row left it so. `last` is the latest of them.
static int64_t count_fragmented(const tl_collection_array *collections, const tl_collection **last) {
    int64_t count = 0;
    for (size_t i = collections->count; i-- > 0;) {
        const tl_collection *collection = &collections->items[i];
        int64_t gaps = collection->free_bytes, size = collection->bytes_after;
        if (collection->generation != TL_GENERATIONS - 1 || gaps < 0 || size < gaps) continue;
        if (gaps < LEAST_FREE_BYTES || gaps < size / 2) break;
        if (!count++) *last = collection;
    }
    return count;
}

// `amount` of the heap's `whole` bytes are free, as after each of the last `count` full collections.
bool tl_check_fragmentation(tl_rule *rule) {
    const tl_gc_log *log = &rule->evidence->gc.log;
    const tl_collection *last = NULL;
    int64_t count = count_fragmented(&log->collections, &last);
    if (!count) count = count_fragmented(&log->snapshot_collections, &last);
    if (!last) return true;
    return tl_add_finding(rule, (tl_finding){.is_problem = count >= COLLECTIONS_TO_OUTLAST,
                                             .cost = tl_ratio(last->free_bytes, last->bytes_after),
                                             .amount = last->free_bytes,
                                             .whole = last->bytes_after,
                                             .count = count});
}
