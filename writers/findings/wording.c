#include "writers/findings/wording.h"

#include "base/text.h"
#include "writers/heap/wording.h"
#include "writers/results/ending.h"

#define BYTES(bytes) tl_show_bytes(bytes).text
#define COUNT(count) tl_show_count(count).text
#define TIME(ns) tl_show_duration(ns).text
#define SHARE(part, whole) tl_show_percent((whole) > 0 ? (double)(part) / (double)(whole) : 0).text
#define SAY(...) or_empty(tl_format(self->arena, __VA_ARGS__))

typedef struct {
    tl_arena *arena;
    int64_t duration;
    const char *place; // "Inventory.Reserve (Program.cs:96)"; NULL when not known.
} sentence;

static const char *or_empty(const char *text) {
    return text ? text : "";
}

static const char *show_crash(const sentence *self, const tl_finding *it) {
    const char *end = SAY("The program %s.", tl_show_ending(self->arena, it->ending));
    const char *handled = it->ending->exception.handled_type;
    if (it->ending->process.kind == TL_ENDING_OUT_OF_MEMORY && it->amount > 0)
        return SAY("%s It was last seen with %s resident.", end, BYTES(it->amount));
    if (handled) return SAY("%s It came from the handler of a %s in %s.", end, handled, self->place);
    if (self->place && !it->ending->exception.frames.count)
        return SAY("%s The thread that reported the failure was last seen in %s.", end, self->place);
    return self->place ? SAY("%s It was thrown in %s.", end, self->place) : end;
}

static const char *show_managed_leak(const sentence *self, const tl_finding *it) {
    return SAY("%s. The confidence that it leaks is %s.", or_empty(tl_show_leak(self->arena, it->leak)),
               tl_confidence_name(it->leak->confidence));
}

static const char *show_unmanaged_growth(const sentence *self, const tl_finding *it) {
    const char *growth = it->count
                             ? SAY("Unmanaged memory grew by %s in %s.", BYTES(it->amount), TIME(it->whole))
                             : SAY("The process grew steadily by %s in %s, without one collection.",
                                   BYTES(it->amount), TIME(it->whole));
    return self->place ? SAY("%s %s was seen allocating unmanaged memory.", growth, self->place) : growth;
}

static const char *show_cpu_throttled(const sentence *self, const tl_finding *it) {
    const char *limit = it->count > 0 ? SAY(" of %g cores", (double)it->count / 1000) : "";
    return SAY("A CPU limit%s held the program's control group back for %s in %s.", limit, TIME(it->amount),
               TIME(it->whole));
}

static const char *show_lock_contention(const sentence *self, const tl_finding *it) {
    return SAY("Threads waited %s time%s for a lock in %s, for %s altogether in %s.", COUNT(it->count),
               tl_plural((uint64_t)it->count), self->place, TIME(it->amount), TIME(self->duration));
}

static const char *show_large_object_churn(const sentence *self, const tl_finding *it) {
    const char *cause = !self->place  ? ""
                        : it->subject ? SAY(" %s allocated about %s of them, as %s.", self->place,
                                            BYTES(it->part), it->subject)
                                      : SAY(" %s was seen setting them off.", self->place);
    return SAY("Large objects forced %s full collections in %s, which paused the program for %s.%s",
               COUNT(it->count), TIME(self->duration), TIME(it->amount), cause);
}

static bool is_induced(const tl_finding *it) {
    return it->part > it->amount / 2;
}

static const char *show_gc_pressure(const sentence *self, const tl_finding *it) {
    const char *cause = "";
    if (is_induced(it))
        cause = SAY(" Most of that is from calls of GC.Collect%s%s.", self->place ? " in " : "",
                    or_empty(self->place));
    else if (self->place)
        cause = SAY(" Of your lines, %s allocates most%s%s.", self->place, it->subject ? ", such as " : "",
                    or_empty(it->subject));
    return SAY("%s collection%s paused the program for %s, or %s of the time.%s", COUNT(it->count),
               tl_plural((uint64_t)it->count), TIME(it->amount), SHARE(it->amount, self->duration), cause);
}

static const char *show_fragmentation(const sentence *self, const tl_finding *it) {
    const char *cause =
        self->place
            ? SAY(" The likely cause is about %s of large objects%s%s from %s: few enough to be all alive.",
                  BYTES(it->part), it->subject ? ", such as " : "",
                  it->subject ? SAY("%s,", it->subject) : "", self->place)
            : "";
    return SAY("%s of the heap's %s is free space between objects, after %s full collection%s.%s",
               BYTES(it->amount), BYTES(it->whole), COUNT(it->count), tl_plural((uint64_t)it->count), cause);
}

static const char *show_exception_storm(const sentence *self, const tl_finding *it) {
    const char *cause = self->place ? SAY(" %s of them came from %s%s%s.", COUNT(it->part), self->place,
                                          it->subject ? ", such as " : "", or_empty(it->subject))
                                    : "";
    return SAY("%s exceptions were thrown in %s.%s", COUNT(it->count), TIME(self->duration), cause);
}

static const char *show_repeated_compilation(const sentence *self, const tl_finding *it) {
    return SAY("The same generated code was compiled again and again%s%s: %s methods such as %s, which took "
               "%s in %s.",
               self->place ? " for " : "", or_empty(self->place), COUNT(it->count), it->subject,
               TIME(it->amount), TIME(self->duration));
}

static const char *show_blocking_call(const sentence *self, const tl_finding *it) {
    return it->subject ? SAY("%s, which calls %s", self->place, it->subject) : self->place;
}

static const char *show_thread_pool_starvation(const sentence *self, const tl_finding *it) {
    const char *cause = self->place ? SAY(" Its workers were blocked for %s in %s.", TIME(it->part),
                                          show_blocking_call(self, it))
                                    : "";
    return SAY("For %s the thread pool had no free worker, and it grew to %s threads.%s", TIME(it->amount),
               COUNT(it->count), cause);
}

static const char *show_repeated_query(const sentence *self, const tl_finding *it) {
    return SAY("Each %s makes the same call %s times%s%s, and takes %s. The call is: %s", it->subject,
               COUNT(it->count), self->place ? " in " : "", or_empty(self->place), TIME(it->whole),
               it->detail);
}

static const char *show_slow_await(const sentence *self, const tl_finding *it) {
    return SAY("%s spends %s of its %s in one await%s%s, on average over %s request%s.", it->subject,
               TIME(it->amount), TIME(it->whole), self->place ? " in " : "", or_empty(self->place),
               COUNT(it->count), tl_plural((uint64_t)it->count));
}

static const char *show_mostly_waiting(const sentence *self, const tl_finding *it) {
    return SAY("Threads ran for %s and were blocked for %s. Of that, %s was in %s.", TIME(it->whole),
               TIME(it->amount), TIME(it->part), show_blocking_call(self, it));
}

static const char *show_slow_start(const sentence *self, const tl_finding *it) {
    if (self->place)
        return SAY("Before most of its code first ran, the program stood still for %s in %s.",
                   TIME(it->amount), show_blocking_call(self, it));
    return SAY("Compiling and loading code took %s, or %s of the CPU time.", TIME(it->amount),
               SHARE(it->amount, it->whole));
}

static const char *show_hot_code(const sentence *self, const tl_finding *it) {
    const char *kernel = it->part > it->amount / 2
                             ? SAY(" %s of that is system time, in the kernel.", SHARE(it->part, it->amount))
                             : "";
    return SAY("%s takes %s of the CPU time (%s)%s.%s", self->place, SHARE(it->amount, it->whole),
               TIME(it->amount), it->place.file ? ", with the libraries that it calls" : "", kernel);
}

typedef struct {
    const char *command, *advice;
} guidance;

static guidance guidance_for(const tl_finding *it) {
    static const guidance usual[TL_FINDING_CODE_COUNT] = {
        [TL_FINDING_CRASH] = {"info", NULL},
        [TL_FINDING_MANAGED_LEAK] = {"leaks",
                                     "Remove entries when they are done with, or bound their number."},
        [TL_FINDING_UNMANAGED_GROWTH] =
            {"info", "Look for native memory that is never freed, and objects that are never disposed."},
        [TL_FINDING_CPU_THROTTLED] = {"info", "Raise the limit, or use less CPU time."},
        [TL_FINDING_LOCK_CONTENTION] = {"tree --metric contention",
                                        "Do less while the lock is held, or split it."},
        [TL_FINDING_LARGE_OBJECT_CHURN] =
            {"gc", "Reuse buffers of 85,000 bytes or more, as with ArrayPool, or stream the data."},
        [TL_FINDING_GC_PRESSURE] = {"gc", "Allocate less, or keep less of it alive."},
        [TL_FINDING_FRAGMENTATION] = {"gc", "Look for pinned objects, and long-lived arrays of 85,000 bytes "
                                            "or more: the collector moves neither."},
        [TL_FINDING_EXCEPTION_STORM] =
            {"tree --metric exceptions",
             "Test for the expected case, as with TryParse, instead of catching it."},
        [TL_FINDING_REPEATED_COMPILATION] =
            {"top --metric jit",
             "Build the regular expression, expression tree or serializer once, and keep it."},
        [TL_FINDING_SLOW_START] = {"top --by category",
                                   "Publishing with ReadyToRun saves most of the compiling."},
        [TL_FINDING_THREAD_POOL_STARVATION] = {"tree --metric wait",
                                               "Await the work instead of blocking a worker on it."},
        [TL_FINDING_MOSTLY_WAITING] =
            {"top --metric wait", "Faster code will not shorten this run; fewer or overlapping waits will."},
        [TL_FINDING_REPEATED_QUERY] = {"requests", "Fetch it all at once, as with a join or Include."},
        [TL_FINDING_SLOW_AWAIT] = {"requests",
                                   "Speed up or cache what it waits for, or take it out of the request."},
        [TL_FINDING_HOT_CODE] = {"top", NULL},
    };
    guidance found = usual[it->code];
    if (it->code == TL_FINDING_CRASH && it->ending->process.kind == TL_ENDING_OUT_OF_MEMORY)
        found.advice = "To see what fills the memory, record with --trigger memory=80% --trigger-heap.";
    if (it->code == TL_FINDING_CRASH && it->ending->process.signal == TL_ABORT_SIGNAL &&
        !it->ending->exception.type)
        found.advice = "Its standard error has the reason. An unhandled exception is recorded whole if a "
                       "handler of AppDomain.UnhandledException sleeps for 200 ms.";
    if (it->code == TL_FINDING_HOT_CODE && it->place.file) found.command = "lines";
    if (it->code == TL_FINDING_GC_PRESSURE && is_induced(it))
        found.advice = "Leave it to the runtime when to collect.";
    if (it->code == TL_FINDING_SLOW_START && it->place.function)
        found = (guidance){"lines --metric wait", "Drop the wait, or let it overlap the rest."};
    return found;
}

const char *tl_show_finding(tl_arena *arena, const tl_explanation *explanation, const tl_finding *finding) {
#define SHOW_ADDRESS(code, rule) show_##rule,
    static const char *(*const show[])(const sentence *,
                                       const tl_finding *) = {TL_FINDING_CODES(SHOW_ADDRESS)};
    const tl_finding_place *place = &finding->place;
    sentence self = {arena, explanation->duration, place->display};
    if (place->display && place->file)
        self.place =
            or_empty(tl_format(arena, "%s (%s:%u)", place->display, tl_base_name(place->file), place->line));
    return show[finding->code](&self, finding);
}

const char *tl_finding_advice(const tl_finding *finding) {
    return guidance_for(finding).advice;
}

const char *tl_show_next_command(tl_arena *arena, const tl_finding *finding, const char *inputs) {
    return or_empty(tl_format(arena, "tracelift %s %s", guidance_for(finding).command, inputs));
}

const tl_gap_wording *tl_describe_gap(tl_gap gap) {
    static const tl_gap_wording gaps[TL_GAP_COUNT] = {
        [TL_LACKS_SAMPLES] = {"samples", "Hot code", "tracelift record"},
        [TL_LACKS_EVENTS] = {"events", "Collections, exceptions, locks and compilation", "tracelift record"},
        [TL_LACKS_WAITS] = {"waits", "Waiting and the thread pool", "tracelift record --sampler kernel"},
        [TL_LACKS_REQUESTS] = {"requests", "A service's awaits and queries", "tracelift record --requests"},
        [TL_LACKS_ALLOCATIONS] = {"allocations", "Which lines allocate", "tracelift record --alloc"},
        [TL_LACKS_SNAPSHOTS] = {"snapshots", "Managed leaks", "tracelift record --heap-every 10s"},
        [TL_LACKS_PROCESS] = {"process", "Unmanaged memory, CPU limits and crashes", "tracelift record"},
        [TL_LACKS_LOCK_EVENTS] = {"lock_events", "Locks, after their events were turned off",
                                  "tracelift record --duration 1m"},
        [TL_LACKS_EXCEPTION_EVENTS] = {"exception_events", "Exceptions, after their events were turned off",
                                       "tracelift record --duration 1m"},
    };
    return &gaps[gap];
}
