// One await takes most of an endpoint's time, and long enough for a person to notice. The first requests
// open connections, so a few prove little.
#include "analyzer/findings/rule.h"

enum {
    NOTE_TIME = 100 * TL_NS_PER_MS,
    PROBLEM_TIME = 250 * TL_NS_PER_MS,
    FEWEST_REQUESTS = 3
};

static bool has_repeated_query(const tl_rule *rule, const tl_endpoint *endpoint) {
    TL_EACH(const tl_finding, finding, &rule->explanation->findings) {
        if (finding->code == TL_FINDING_REPEATED_QUERY && strcmp(finding->subject, endpoint->name) == 0)
            return true;
    }
    return false;
}

// The place awaits for `amount` of the `whole` time of a request to `subject`, over `count` requests.
bool tl_check_slow_await(tl_rule *rule) {
    TL_EACH(const tl_endpoint, endpoint, &rule->evidence->requests.endpoints) {
        if (!endpoint->count || !endpoint->parts.count) continue;
        const tl_request_part *part = &endpoint->parts.items[0];
        int64_t mean = endpoint->total / (int64_t)endpoint->count,
                time = TL_MIN(part->time, endpoint->median);
        if (part->kind != TL_PART_AWAIT || time < NOTE_TIME || part->time < mean / 2 ||
            has_repeated_query(rule, endpoint))
            continue;
        tl_finding finding = {.is_problem = time >= PROBLEM_TIME && endpoint->count >= FEWEST_REQUESTS,
                              .cost = tl_share_of_time(rule->evidence, endpoint->total) *
                                      tl_ratio(part->time, mean),
                              .place = tl_place_in_request(&part->site),
                              .amount = part->time,
                              .whole = mean,
                              .count = (int64_t)endpoint->count,
                              .subject = endpoint->name};
        if (!tl_add_finding(rule, finding)) return false;
    }
    return true;
}
