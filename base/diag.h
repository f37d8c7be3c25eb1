// What a stage has to say besides its result: one error, any number of warnings, and progress.
// A function that returns false or NULL has recorded why. A diag belongs to one thread.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TL_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define TL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// Scripts see these names in JSON: add to them, never rename one.
// clang-format off
#define TL_ERROR_CODES(X) \
    X(USAGE) X(FILE_NOT_FOUND) X(PERMISSION_DENIED) X(IO_ERROR) X(UNSUPPORTED_FORMAT) X(DAMAGED_INPUT) \
    X(LIMIT_EXCEEDED) X(OUT_OF_MEMORY) X(NO_DATA) X(NO_MATCH) X(PROCESS_NOT_FOUND) X(UNSUPPORTED_RUNTIME) \
    X(ALREADY_PROFILING) X(ATTACH_FAILED) X(OTHER)
// clang-format on

#define TL_ERROR_ENUMERATOR(name) TL_ERROR_##name,
typedef enum {
    TL_OK,
    TL_ERROR_CODES(TL_ERROR_ENUMERATOR)
} tl_error_code;

enum {
    TL_MESSAGE_SIZE = 1024
};

typedef struct {
    const char *code; // A string literal such as "CUT_OFF"; as stable as the error codes.
    char message[TL_MESSAGE_SIZE];
} tl_warning;

typedef struct {
    tl_error_code error;
    char message[TL_MESSAGE_SIZE];
    tl_warning *warnings;
    size_t warning_count;
    bool strict; // Damage is an error.
    // `total` is 0 when it is not known.
    void (*on_progress)(void *context, const char *task, uint64_t done, uint64_t total);
    void *progress_context;
} tl_diag;

// Records an error, unless there is one: the first cause is the one that helps. Returns false.
bool tl_fail(tl_diag *diag, tl_error_code code, const char *format, ...) TL_PRINTF(3, 4);
// The error for a system call that has just set errno: "cannot ACTION PATH: reason". Returns false.
bool tl_fail_errno(tl_diag *diag, const char *action, const char *path);
// Returns false.
bool tl_out_of_memory(tl_diag *diag);
// A repeated warning is kept once.
void tl_warn(tl_diag *diag, const char *code, const char *format, ...) TL_PRINTF(3, 4);
bool tl_has_warning(const tl_diag *diag, const char *code);
// Damage that can be read past: a warning and true, or under `strict` an error and false.
bool tl_damage(tl_diag *diag, const char *code, const char *format, ...) TL_PRINTF(3, 4);
// Turns an error about a damaged or unsupported input into damage that is read past, as tl_damage() would.
// Any other error stands, and the result is false.
bool tl_demote_damage(tl_diag *diag, const char *code);
void tl_progress(tl_diag *diag, const char *task, uint64_t done, uint64_t total);

const char *tl_error_name(tl_error_code code);
void tl_diag_free(tl_diag *diag);

static inline bool tl_ok(const tl_diag *diag) {
    return diag->error == TL_OK;
}
