// Gaps take more of the heap than objects do. Any sweep leaves gaps that are soon filled again, so they must
// outlast several collections of the whole heap.
#include "analyzer/findings/rule.h"

enum {
    COLLECTIONS_TO_OUTLAST = 3,
    FEWEST_SURVIVORS = 3,       // Fewer objects cannot cut a heap into many gaps.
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

// Large objects are not moved, so those that stay hold the gaps open. A line that allocated more than is
// alive lost most of its objects. Of the other lines, the one with the most objects is the likely cause.
static bool find_survivors(tl_rule *rule, const tl_collection *last, tl_finding *finding) {
    int64_t alive = last->area_bytes[TL_LARGE_OBJECT_HEAP] - last->free_bytes, most = FEWEST_SURVIVORS - 1;
    if (alive <= 0) return true;
    tl_charged_places places;
    if (!tl_charge_places(rule->scratch, tl_profile_for(rule->evidence, TL_METRIC_ALLOC),
                          (tl_sample_choice){.takes_sample = tl_is_large_allocation}, &places))
        return false;
    TL_EACH(const tl_charged_place, row, &places.rows) {
        // The weight is an estimate, which may be half too large.
        if (!row->is_own || row->weight - row->weight / 3 > alive || row->count <= most) continue;
        most = row->count;
        finding->place = row->place;
        finding->part = row->weight;
        finding->subject = row->label;
    }
    return true;
}

// `amount` of the heap's `whole` bytes are free, as after each of the last `count` full collections. The
// place allocated `part` bytes of the type `subject`.
bool tl_check_fragmentation(tl_rule *rule) {
    const tl_gc_log *log = &rule->evidence->gc.log;
    const tl_collection *last = NULL;
    int64_t count = count_fragmented(&log->collections, &last);
    if (!count) count = count_fragmented(&log->snapshot_collections, &last);
    if (!last) return true;
    tl_finding finding = {.is_problem = count >= COLLECTIONS_TO_OUTLAST,
                          .cost = tl_ratio(last->free_bytes, last->bytes_after),
                          .amount = last->free_bytes,
                          .whole = last->bytes_after,
                          .count = count};
    return find_survivors(rule, last, &finding) && tl_add_finding(rule, finding);
}
