#include "analyzer/profile/thread_names.h"

#include "dotnet/functions.h"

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
    for (uint32_t i = stack.depth; i-- > 0;) {
        const char *name = tl_function_of(profile, stack.frames[i])->name;
        if (name[0] == '[') return NULL;
        const char *role = tl_thread_role_of(name);
        if (role) return role;
        if (!tl_starts_threads(name)) return name;
    }
    return NULL;
}

static void guess_from(const tl_profile *profile, uint32_t first_thread, size_t first_sample,
                       thread_guess *guesses) {
    for (size_t i = first_sample; i < profile->all_samples.count; i++) {
        const tl_sample *sample = &profile->all_samples.items[i];
        thread_guess *guess = &guesses[tl_sample_thread(profile, sample) - first_thread];
        if (!guess->role && tl_is_in_view(profile, sample) && guess->attempts++ < MOST_ATTEMPTS)
            guess->role = role_of(profile, tl_profile_stack(profile, sample->stack));
    }
}

bool tl_name_threads(tl_arena *scratch, tl_profile *profile, uint32_t first_thread, size_t first_sample) {
    thread_guess *guesses = TL_NEW(scratch, thread_guess, profile->threads.count - first_thread);
    if (!guesses) return false;
    // A waiting thread's stack is short, and so is the likeliest to reach its root.
    const tl_profile waiting = tl_profile_left_out(profile);
    if (waiting.states) guess_from(&waiting, first_thread, first_sample, guesses);
    guess_from(profile, first_thread, first_sample, guesses);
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
