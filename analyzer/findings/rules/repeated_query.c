// Each request makes the same query or outgoing call many times, as when it asks for rows one by one. A
// request that is written out by hand repeats one two or three times at most.
#include "analyzer/findings/rule.h"

enum {
    NOTE_CALLS = 5,
    PROBLEM_CALLS = 10
};

// A request to `subject` makes the call `detail` `count` times. They take `amount` of its `whole` time.
bool tl_check_repeated_query(tl_rule *rule) {
    TL_EACH(const tl_endpoint, endpoint, &rule->evidence->requests.endpoints) {
        TL_EACH(const tl_endpoint_call, call, &endpoint->calls) {
            if (!endpoint->count || call->kind == TL_CALL_ACTIVITY || call->per_request < NOTE_CALLS)
                continue;
            // A call costs far more than the time in the database, so the endpoint's whole time ranks it.
            tl_finding finding = {.is_problem = call->per_request >= PROBLEM_CALLS,
                                  .cost = tl_share_of_time(rule->evidence, endpoint->total),
                                  .place = tl_place_in_request(&call->site),
                                  .amount = call->time,
                                  .whole = endpoint->total / (int64_t)endpoint->count,
                                  .count = (int64_t)(call->per_request + 0.5),
                                  .subject = endpoint->name,
                                  .detail = call->name};
            if (!tl_add_finding(rule, finding)) return false;
        }
    }
    return true;
}
