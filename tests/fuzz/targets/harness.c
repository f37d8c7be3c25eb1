#include "tests/fuzz/targets/harness.h"

#include "base/text.h"
#include "cli/command.h"

#include <fcntl.h>
#include <ftw.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_WORDS = 24,
    OPEN_FOLDERS = 8
};

static char scratch[4096];
static int messages, real_errors;

// Absent without the sanitizers.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__attribute__((weak)) void __sanitizer_set_report_fd(void *descriptor);

void fuzz_abort(const char *expected) {
    fprintf(stderr, "Expected: %s\n", expected);
    abort();
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_scratch(void) {
    nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void fuzz_enter_scratch(void) {
    const char *parent = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/tracelift-fuzz-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
    fuzz_require(mkdtemp(scratch) && chdir(scratch) == 0 && atexit(remove_scratch) == 0, "a scratch folder");
    int output = memfd_create("output", 0);
    fuzz_require(output >= 0 && dup2(output, STDOUT_FILENO) >= 0, "a place for standard output");
    messages = memfd_create("messages", 0);
    real_errors = dup(STDERR_FILENO);
    fuzz_require(messages >= 0 && real_errors >= 0, "a place for messages");
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (__sanitizer_set_report_fd) __sanitizer_set_report_fd((void *)(intptr_t)real_errors);
}

// Everything before the file's position.
static const char *read_back(tl_arena *arena, int file, size_t *size) {
    *size = (size_t)lseek(file, 0, SEEK_CUR);
    char *bytes = TL_NEW(arena, char, *size + 1);
    fuzz_require(bytes && pread(file, bytes, *size, 0) == (ssize_t)*size, "to read the output");
    return bytes;
}

tl_bytes fuzz_read_file(tl_arena *arena, const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    fuzz_require(file >= 0 && lseek(file, 0, SEEK_END) >= 0, path);
    tl_bytes bytes = {0};
    bytes.data = (const uint8_t *)read_back(arena, file, &bytes.size);
    close(file);
    return bytes;
}

void fuzz_write_file(const char *path, tl_bytes bytes) {
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    fuzz_require(file >= 0 && (!bytes.size || write(file, bytes.data, bytes.size) == (ssize_t)bytes.size) &&
                     ftruncate(file, (off_t)bytes.size) == 0 && close(file) == 0,
                 "to write a scratch file");
}

static void check_json(const char *text, size_t size, bool as_lines) {
    const size_t flags = JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL | (as_lines ? JSON_DISABLE_EOF_CHECK : 0);
    fuzz_require(size || as_lines, "JSON");
    json_error_t error;
    for (size_t done = 0; done + 1 < size; done += (size_t)error.position) {
        json_t *parsed = json_loadb(text + done, size - done, flags, &error);
        if (!parsed)
            fprintf(stderr, "%s at byte %d of\n%.*s\n", error.text, error.position, (int)(size - done),
                    text + done);
        fuzz_require(parsed, "well-formed JSON");
        json_decref(parsed);
    }
}

int fuzz_call_command(const char *line) {
    char text[256], *rest = text, *words[MOST_WORDS] = {"tracelift"};
    int count = 1;
    snprintf(text, sizeof text, "%s", line);
    while (rest) words[count++] = strsep(&rest, " ");
    lseek(STDOUT_FILENO, 0, SEEK_SET);
    lseek(messages, 0, SEEK_SET);
    dup2(messages, STDERR_FILENO);
    int status = tl_main(count, words);
    dup2(real_errors, STDERR_FILENO);
    return status;
}

fuzz_outcome fuzz_outcome_of(tl_arena *arena, int status) {
    fuzz_outcome outcome = {.status = status};
    outcome.messages = read_back(arena, messages, &outcome.size);
    outcome.output = read_back(arena, STDOUT_FILENO, &outcome.size);
    return outcome;
}

fuzz_outcome fuzz_run_command(tl_arena *arena, const char *line) {
    fuzz_outcome outcome = fuzz_outcome_of(arena, fuzz_call_command(line));
    if (getenv("FUZZ_VERBOSE"))
        fprintf(stderr, "tracelift %s: status %d\n%s", line, outcome.status, outcome.messages);
    // The input's own text may be inside a message, but never starts a line.
    fuzz_require(!tl_starts_with(outcome.messages, "error: the command failed.") &&
                     !strstr(outcome.messages, "\nerror: the command failed."),
                 "a reason for the failure");
    fuzz_require(outcome.status != 2 || !strstr(outcome.messages, "--help`"), "a valid command line");
    fuzz_require(!strchr(outcome.messages, '\033'), "no terminal escape in a message");
    if (!strstr(line, "pprof") && !strstr(line, "perfetto") && !strstr(line, "gcdump"))
        fuzz_require(!memchr(outcome.output, '\033', outcome.size), "no terminal escape in the output");
    if (strstr(line, "--json") || (!outcome.status && strstr(line, "speedscope")))
        check_json(outcome.output, outcome.size, tl_starts_with(line, "events"));
    return outcome;
}
