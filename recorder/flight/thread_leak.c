#include "recorder/flight/thread_leak.h"

#include "base/units.h"
#include "dotnet/waits.h"
#include "recorder/ipc/request.h"

#include <math.h>

// A thread leaves 640 bytes. So the trickle is 11 MB a day, and the bounds below are 1.3 and 64 MB.
static const double TRICKLE_PER_SECOND = 0.2;

// On .NET 10 most new threads wait for a lock as they start, whatever they go on to do.
const tl_leaking_events tl_leaking_kinds[TL_LEAKING_KIND_COUNT] = {
    [TL_WAIT_EVENTS] = {TL_KEYWORD_CONTENTION | TL_KEYWORD_WAIT_HANDLE, 2000},
    [TL_EXCEPTION_EVENTS] = {TL_KEYWORD_EXCEPTION, 100000},
    [TL_OTHER_EVENTS] = {0, 100000},
};

tl_leaking_kind tl_leaking_kind_of(uint64_t keywords) {
    tl_leaking_kind kind = 0;
    while (kind < TL_OTHER_EVENTS && !(keywords & tl_leaking_kinds[kind].keywords)) kind++;
    return kind;
}

bool tl_leaks_too_much(tl_thread_leak *leak, tl_leaking_kind kind, int64_t new_senders, int64_t live_threads,
                       int64_t now) {
    double trickle = (double)(now - leak->updated) / TL_NS_PER_SECOND * TRICKLE_PER_SECOND;
    leak->threads = fmax(leak->threads - trickle, 0) + (double)new_senders;
    leak->updated = now;
    return leak->threads > (double)(tl_leaking_kinds[kind].most_threads + live_threads);
}
