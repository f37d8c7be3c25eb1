// Waiting explains the run better than CPU time does. That is also what an idle program looks like, so it is
// a note, unless a program that ran from start to exit spent most of that on one wait after another.
#include "analyzer/findings/rule.h"
#include "dotnet/costly_calls.h"

enum {
    FEWEST_PLACES = 3 // One or two may be how it idles: a sleep in a loop, and a wait for that loop.
};
static const double LEAST_SHARE = 0.1, MOST_SHARE = 0.5;

static bool is_explained(const tl_rule *rule) {
    static const tl_finding_code causes[] = {TL_FINDING_LOCK_CONTENTION, TL_FINDING_THREAD_POOL_STARVATION,
                                             TL_FINDING_SLOW_START};
    for (size_t i = 0; i < TL_COUNT_OF(causes); i++) {
        const tl_finding *cause = tl_earlier_finding(rule, causes[i]);
        if (cause && cause->is_problem) return true;
    }
    return false;
}

// Threads that idle side by side each wait for the whole run. Waits in turn add up to it.
static bool waits_in_turn(const tl_evidence *evidence) {
    const tl_waiting *waiting = &evidence->waiting;
    int64_t time = 0, places = 0;
    for (const tl_wait_site *site = waiting->sites; site < waiting->sites + waiting->site_count; site++) {
        double share = tl_share_of_time(evidence, site->time);
        if (!site->file || site->is_for_runtime || share < LEAST_SHARE || share > MOST_SHARE) continue;
        time = tl_add_saturating(time, site->time);
        places++;
    }
    return places >= FEWEST_PLACES && time > evidence->duration / 2;
}

// A sleep is meant, and often on a thread that nobody waits for, so any other long wait says more.
static const tl_wait_site *most_telling_site(const tl_waiting *waiting) {
    for (const tl_wait_site *site = waiting->sites; site < waiting->sites + waiting->site_count; site++)
        if (site->file && site->call && !tl_is_sleep(site->call) &&
            tl_ratio(site->time, waiting->blocked) >= LEAST_SHARE)
            return site;
    return waiting->sites;
}

// Threads ran for `whole` and were blocked for `amount`, `part` of it in the call `subject` at the place.
bool tl_check_mostly_waiting(tl_rule *rule) {
    const tl_evidence *evidence = rule->evidence;
    const tl_waiting *waiting = &evidence->waiting;
    if (!waiting->is_mostly_waiting || !waiting->site_count || is_explained(rule)) return true;
    const tl_wait_site *site = most_telling_site(waiting);
    return tl_add_finding(rule, (tl_finding){.is_problem = evidence->ran_to_exit && waits_in_turn(evidence),
                                             .cost = tl_share_of_time(evidence, waiting->blocked),
                                             .place = tl_place_of_wait(site),
                                             .amount = waiting->blocked,
                                             .whole = waiting->running,
                                             .part = site->time,
                                             .subject = site->call});
}
