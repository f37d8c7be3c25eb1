#include "analyzer/profile/thread_names.h"

#include "base/text.h"

#include <inttypes.h>

// A thread's first stacks may be cut or unnamed, but if this many are, the rest are no better.
enum {
    MOST_ATTEMPTS = 200
};

typedef struct {
    const char *role;
    unsigned attempts;
} thread_guess;

static const char *role_of(const tl_profile *profile, tl_stack stack) {
    static const char *const runtime_threads[][2] = {
        {"System.Threading.PortableThreadPool+WorkerThread.", "thread pool"},
        {"System.Threading._ThreadPoolWaitCallback.", "thread pool"},
        {"System.Threading.ThreadPoolWorkQueue.Dispatch", "thread pool"},
        {"System.Threading.PortableThreadPool+GateThread.", "thread pool gate"},
        {"System.Threading.PortableThreadPool+WaitThread.", "thread pool waits"},
        {"System.Threading.PortableThreadPool+IOCompletionPoller.", "I/O completion"},
        {"System.Threading.TimerQueue.TimerThread", "timers"},
        {"System.Net.Sockets.SocketAsyncEngine", "sockets"},
        {"System.GC.RunFinalizers", "finalizer"},
    };
    for (uint32_t i = stack.depth; i-- > 0;) {
        const char *name = profile->functions.items[profile->frames.items[stack.frames[i]].function].name;
        if (name[0] == '[') return NULL;
        for (size_t known = 0; known < TL_COUNT_OF(runtime_threads); known++)
            if (tl_starts_with(name, runtime_threads[known][0])) return runtime_threads[known][1];
        if (!tl_starts_with(name, "System.Threading.")) return name;
    }
    return NULL;
}

static void guess_from(const tl_profile *profile, const tl_run_array *runs, uint32_t first_thread,
                       thread_guess *guesses) {
    // The runs of the threads in question are the last ones.
    size_t first = runs->count;
    while (first && runs->items[first - 1].thread >= first_thread) first--;
    for (size_t i = first; i < runs->count; i++) {
        thread_guess *guess = &guesses[runs->items[i].thread - first_thread];
        if (!guess->role && guess->attempts++ < MOST_ATTEMPTS)
            guess->role = role_of(profile, tl_profile_stack(profile, runs->items[i].stack));
    }
}

bool tl_name_threads(tl_arena *scratch, tl_profile *profile, uint32_t first_thread) {
    thread_guess *guesses = TL_NEW(scratch, thread_guess, profile->threads.count - first_thread);
    if (!guesses) return false;
    guess_from(profile, &profile->idle_runs, first_thread, guesses);
    guess_from(profile, &profile->runs, first_thread, guesses);
    for (size_t i = first_thread; i < profile->threads.count; i++) {
        tl_thread *thread = &profile->threads.items[i];
        const char *role = thread->id == thread->process_id ? "main" : guesses[i - first_thread].role;
        if (*thread->name && thread->id != thread->process_id) role = thread->name; // The system's.
        thread->name = role ? tl_format(profile->arena, "Thread %" PRIu64 " (%s)", thread->id, role)
                            : tl_format(profile->arena, "Thread %" PRIu64, thread->id);
        if (!thread->name) return false;
    }
    return true;
}
