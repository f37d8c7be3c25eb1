// A holder that keeps growing. One growth may be a cache that is filling, so low confidence gives a note.
#include "analyzer/findings/rule.h"

enum {
    MOST_LEAKS = 5
};

bool tl_check_managed_leak(tl_rule *rule) {
    const tl_leak_report *report = &rule->evidence->leaks;
    for (size_t i = 0; i < TL_MIN(report->leaks.count, MOST_LEAKS); i++) {
        const tl_leak *leak = &report->leaks.items[i];
        bool is_problem = leak->confidence > TL_CONFIDENCE_LOW;
        double share = tl_share_of_heap(&report->last->snapshot, leak->bytes_per_snapshot);
        tl_finding finding = {.is_problem = is_problem,
                              .cost = is_problem + TL_MIN(share, 1),
                              .place = {.file = leak->file, .line = leak->line},
                              .leak = leak};
        if (!tl_add_finding(rule, finding)) return false;
    }
    return true;
}
