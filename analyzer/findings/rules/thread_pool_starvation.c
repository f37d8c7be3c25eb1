// Every worker of the thread pool is blocked while work is queued.
#include "analyzer/findings/rule.h"

// Workers that queue for a lock starve the pool too, but the lock is what to change.
static bool follows_from_lock(const tl_rule *rule, const tl_wait_site *cause) {
    const tl_finding *lock = tl_earlier_finding(rule, TL_FINDING_LOCK_CONTENTION);
    return lock && lock->is_problem && cause->function && strcmp(lock->place.function, cause->function) == 0;
}

// No worker was free for `amount`, and there were up to `count`. They were blocked for `part` in `subject`.
bool tl_check_thread_pool_starvation(tl_rule *rule) {
    const tl_thread_pool *pool = &rule->evidence->waiting.pool;
    if (!pool->is_starved || follows_from_lock(rule, &pool->cause)) return true;
    return tl_add_finding(rule, (tl_finding){.is_problem = true,
                                             .cost = tl_share_of_time(
                                                 rule->evidence, TL_MAX(pool->exhausted, pool->cause.time)),
                                             .place = tl_place_of_wait(&pool->cause),
                                             .amount = pool->exhausted,
                                             .count = pool->most_threads,
                                             .part = pool->cause.time,
                                             .subject = pool->cause.call});
}
