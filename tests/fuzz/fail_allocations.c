// Runs each command of a fuzz target again and again, with one allocation failing each time, the libraries'
// included. Every run must give the undisturbed result, or say that memory ran out.
#include "tests/fuzz/targets/targets.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
#ifdef TL_SANITIZE
#define REAL(name) __interceptor_##name
#else
#define REAL(name) __libc_##name
#endif
// These run before the sanitizers are ready.
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

void *REAL(malloc)(size_t size);
void *REAL(calloc)(size_t count, size_t size);
void *REAL(realloc)(void *block, size_t size);

static _Atomic long countdown; // The allocation that brings it to zero fails.
static _Thread_local bool spared;

UNCHECKED static bool fails(void) {
    if (spared || --countdown != 0) return false;
    errno = ENOMEM;
    return true;
}

// AddressSanitizer itself calls calloc and realloc when a thread starts, and must not be refused.
UNCHECKED static bool is_exempt(void) {
#ifdef TL_SANITIZE
    return gettid() != getpid();
#else
    return false;
#endif
}

UNCHECKED void *malloc(size_t size) {
    return fails() ? NULL : REAL(malloc)(size);
}

UNCHECKED void *calloc(size_t count, size_t size) {
    return !is_exempt() && fails() ? NULL : REAL(calloc)(count, size);
}

UNCHECKED void *realloc(void *block, size_t size) {
    return !is_exempt() && fails() ? NULL : REAL(realloc)(block, size);
}

// libarchive does not check some of the small allocations in these two.
void *__real_archive_read_new(void);
void *__wrap_archive_read_new(void) {
    spared = true;
    void *archive = __real_archive_read_new();
    spared = false;
    return archive;
}

int __real_archive_read_next_header(void *archive, void *entry);
int __wrap_archive_read_next_header(void *archive, void *entry) {
    spared = true;
    int result = __real_archive_read_next_header(archive, entry);
    spared = false;
    return result;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)

static bool is_same(fuzz_outcome a, fuzz_outcome b) {
    // After another error, memory may be lacking to repeat it as JSON.
    return a.status == b.status && strcmp(a.messages, b.messages) == 0 &&
           (a.status > 1 || (a.size == b.size && memcmp(a.output, b.output, a.size) == 0));
}

static bool ran_out_of_memory(fuzz_outcome outcome) {
    const char *error = strstr(outcome.messages, "error: ");
    return outcome.status == 3 && error && strstr(error, "memory");
}

// Returns how many runs went wrong.
static int fail_in_turn(tl_arena *arena, const char *command, long step) {
    fuzz_outcome right = fuzz_run_command(arena, command);
    int wrong = 0;
    long refused = 0, turn = 1;
    fprintf(stderr, "%s: ", command);
    for (bool failed = true; failed; turn += step) {
        tl_arena scratch = tl_arena_new(arena->diag);
        countdown = turn;
        int status = fuzz_call_command(command);
        failed = atomic_exchange(&countdown, 0) <= 0;
        fuzz_outcome outcome = fuzz_outcome_of(&scratch, status);
        if (ran_out_of_memory(outcome)) {
            refused++;
        } else if (!is_same(outcome, right)) {
            fprintf(stderr, "\nWrong after allocation %ld failed: status %d, %zu bytes instead of %zu\n%s",
                    turn, status, outcome.size, right.size, outcome.messages);
            wrong++;
        }
        tl_arena_free(&scratch);
    }
    fprintf(stderr, "status %d; %ld of %ld runs ran out of memory\n", right.status, refused, turn / step - 1);
    return wrong;
}

int main(int argc, char **argv) {
    long step = argc == 4 ? strtol(argv[3], NULL, 10) : 1;
    if (argc < 3 || step < 1) return fputs("usage: fail-allocations TARGET FILE [EVERY_NTH]\n", stderr), 2;
    const fuzz_target *target = fuzz_find_target(argv[1]);
    tl_diag diag = {0};
    tl_arena arena = tl_arena_new(&diag);
    tl_bytes input = fuzz_read_file(&arena, argv[2]);
    fuzz_enter_scratch();
    fuzz_require(target->prepare(&arena, input), "an input that the target takes");
    int wrong = 0;
    for (size_t i = 0; i < target->command_count; i++)
        wrong += fail_in_turn(&arena, target->commands[i], step);
    tl_arena_free(&arena);
    return wrong != 0;
}
