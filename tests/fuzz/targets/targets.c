#include "tests/fuzz/targets/targets.h"

#include "recorder/ipc/target.h"
#include "tests/fuzz/targets/script.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    HANG_SECONDS = 10
};

static bool prepare_file(tl_arena *arena, tl_bytes input) {
    (void)arena;
    fuzz_write_file("in", input);
    return true;
}

static bool prepare_script(tl_arena *arena, tl_bytes input) {
    return prepare_file(arena, script_to_nettrace(arena, input));
}

static tl_bytes trace_of_one_sample(tl_arena *arena) {
    tl_byte_array bytes = {0};
    tl_output *script = gather(arena, &bytes);
    put_number(script, 0, 1);
    script_add(script, (script_event){.provider = TL_PROVIDER_SAMPLER, .depth = 1, .stack = (uint64_t[]){1}});
    put_number(script, 2, 4);
    return script_to_nettrace(arena, gathered(script, &bytes));
}

// A file beside a capture of one sample.
static bool prepare_recording(tl_arena *arena, const char *file, tl_bytes input) {
    mkdir("recording", 0700);
    fuzz_write_file("recording/trace.nettrace", trace_of_one_sample(arena));
    fuzz_write_file(file, input);
    return true;
}

static bool prepare_manifest(tl_arena *arena, tl_bytes input) {
    return prepare_recording(arena, "recording/manifest.json", input);
}

static bool prepare_process_samples(tl_arena *arena, tl_bytes input) {
    return prepare_recording(arena, "recording/process.csv", input);
}

// The file that `compare` writes, beside two sides of one sample each.
static bool prepare_pairs(tl_arena *arena, tl_bytes input) {
    mkdir("pairs", 0700);
    fuzz_write_file("pairs/base", trace_of_one_sample(arena));
    fuzz_write_file("pairs/new", trace_of_one_sample(arena));
    fuzz_write_file("pairs/comparison.json", input);
    return true;
}

// Two captures in a row: a trace, and the one without stacks that `record --requests` makes beside it.
static bool prepare_requests(tl_arena *arena, tl_bytes input) {
    (void)arena;
    const uint8_t *second = input.size ? memmem(input.data + 1, input.size - 1, "Nettrace", 8) : NULL;
    size_t first_size = second ? (size_t)(second - input.data) : 0;
    mkdir("requests", 0700);
    fuzz_write_file("requests/trace.nettrace", (tl_bytes){input.data, first_size});
    fuzz_write_file("requests/requests.nettrace",
                    (tl_bytes){input.data + first_size, input.size - first_size});
    return true;
}

// The reply comes from a file in memory, as if from process 0, which never exists.
static bool read_reply(tl_arena *arena, tl_bytes input) {
    int file = memfd_create("reply", 0);
    fuzz_require(file >= 0 && pwrite(file, input.data, input.size, 0) == (ssize_t)input.size, "memory");
    tl_target target = {.process.name = "none"};
    tl_cursor payload;
    bool ok =
        tl_receive_reply(arena, &target, file, 0, &payload) && tl_read_process_info(arena, &payload, &target);
    fuzz_require(ok == tl_ok(arena->diag), "a reason for the failure");
    close(file);
    return false;
}

static const char *const trace_commands[] = {
    "info in",
    "info in --json",
    "top in --json -n 0",
    "top in -m wall --by thread --from 1ms --to 1s",
    "top in -m alloc --by type",
    "top in -m exceptions --by namespace --format markdown",
    "top in -m contention --by module --format csv",
    "tree in -m wall --hide e$ --ignore ^Q",
    "tree in --callers . --json",
    "lines in -m wall",
    "gc in",
    "gc in --json",
    "events in",
    "events in --json",
    "events in --format csv --grep 1",
    "events in --count",
    "convert in -o - --format speedscope",
    "convert in -o - --format speedscope -m alloc",
    "convert in -o - --format pprof",
    "convert in -o - --format perfetto",
    "convert in -o - --format folded -m wall --raw-frames",
    "convert in -o - --format svg",
    "report in -o -",
    "diff in --vs in --json",
};

static const char *const heap_commands[] = {
    "info in --json",
    "heap in",
    "heap in --json -n 0",
    "heap in --by namespace --sort retained",
    "heap in --by root --snapshot 1 --format csv",
    "heap in --dominators --min-share 0",
    "leaks in --min-growth 1",
    "leaks in --min-growth 1 --json",
    "leaks in in --format markdown",
    "refs in . --graph",
    "refs in Shop.Session --json",
    "refs in S --format dot --nodes 12",
    "convert in -o - --format gcdump",
    "convert in -o - --format pprof",
    "convert in -o - --format perfetto",
    "convert in -o - --format speedscope",
    "report in -o -",
};

static const char *const pprof_commands[] = {
    "info in",
    "top in --json -n 0",
    "top in -m alloc --by type",
    "top in -m wall --by thread",
    "tree in --hide e$",
    "lines in",
    "convert in -o - --format speedscope",
    "convert in -o - --format pprof",
    "convert in -o - --format perfetto",
    "convert in -o - --format svg",
    "report in -o -",
    "diff in --vs in",
    "diff in in --vs in in --json --by line",
};

static const char *const request_commands[] = {
    "requests requests",
    "requests requests --json --slowest 100",
    "top requests -m wall --endpoint .",
    "convert requests -o - --format perfetto",
    "explain requests --json",
};

static const char *const pairs_commands[] = {"diff pairs", "diff pairs --json"};

static const char *const recording_commands[] = {
    "info recording",
    "info recording --json",
    "top recording",
    "report recording -o -",
};

static const char *const archive_commands[] = {
    "info in", "top in --strict", "events in --count", "leaks in --json", "report in -o -",
};

static const char *const symbol_commands[] = {
    "info in", "lines in", "lines in --json", "top in --json", "report in -o -",
};

#define COMMANDS(list) list, TL_COUNT_OF(list)
static const fuzz_target targets[] = {
    {"nettrace", prepare_file, COMMANDS(trace_commands)},
    {"nettrace-6", prepare_file, COMMANDS(trace_commands)},
    {"events", prepare_script, COMMANDS(trace_commands)},
    {"heap-walk", prepare_script, COMMANDS(heap_commands)},
    {"gcdump", prepare_file, COMMANDS(heap_commands)},
    {"ipc", read_reply, NULL, 1},
    {"pprof", prepare_file, COMMANDS(pprof_commands)},
    {"manifest", prepare_manifest, COMMANDS(recording_commands)},
    {"process", prepare_process_samples, COMMANDS(recording_commands)},
    {"pairs", prepare_pairs, COMMANDS(pairs_commands)},
    {"requests", prepare_requests, COMMANDS(request_commands)},
    {"archive", prepare_file, COMMANDS(archive_commands)},
    {"pe", prepare_pe, COMMANDS(symbol_commands)},
    {"pdb", prepare_pdb, COMMANDS(symbol_commands)},
    {"inlined-names", prepare_inlined_names, NULL, 1},
    {"bundle", prepare_bundle, COMMANDS(symbol_commands)},
};

const fuzz_target *fuzz_find_target(const char *name) {
    for (size_t i = 0; name && i < TL_COUNT_OF(targets); i++)
        if (strcmp(targets[i].name, name) == 0) return &targets[i];
    fputs("The targets are:", stderr);
    for (size_t i = 0; i < TL_COUNT_OF(targets); i++) fprintf(stderr, " %s", targets[i].name);
    fputs("\n", stderr);
    exit(2);
}

static void on_hang(int signal_number) {
    (void)signal_number;
    abort();
}

// Processor time, because a busy machine is no hang.
static void allow_seconds(int seconds) {
    signal(SIGPROF, on_hang);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

void fuzz_run(const fuzz_target *target, tl_bytes input, size_t choice) {
    tl_diag diag = {0};
    tl_arena arena = tl_arena_new(&diag);
    allow_seconds(HANG_SECONDS);
    // An allocation of its own, so that the sanitizer sees a read past the end.
    uint8_t *copy = TL_BLOCK(&arena, uint8_t, input.size);
    fuzz_require(copy, "memory");
    if (input.size) memcpy(copy, input.data, input.size);
    if (target->prepare(&arena, (tl_bytes){copy, input.size}))
        fuzz_run_command(&arena, target->commands[choice % target->command_count]);
    allow_seconds(0);
    tl_arena_free(&arena);
    tl_diag_free(&diag);
}
