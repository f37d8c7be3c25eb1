// What a stage has to say besides its result: one error, any number of warnings, and progress.
// A function that returns false or NULL has recorded why. A diag belongs to one thread.
#pragma once

#include "base/message.h"
#include "base/os/compiler.h"

#define TL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// Scripts see these names in JSON: add to them, never rename one.
// clang-format off
#define TL_ERROR_CODES(X) \
    X(USAGE) X(FILE_NOT_FOUND) X(PERMISSION_DENIED) X(IO_ERROR) X(UNSUPPORTED_FORMAT) X(DAMAGED_INPUT) \
    X(LIMIT_EXCEEDED) X(OUT_OF_MEMORY) X(NO_DATA) X(NO_MATCH) X(PROCESS_NOT_FOUND) X(UNSUPPORTED_RUNTIME) \
    X(ALREADY_PROFILING) X(ATTACH_FAILED) X(OTHER) X(CANCELLED)
// clang-format on

#define TL_ERROR_ENUMERATOR(name) TL_ERROR_##name,
typedef enum {
    TL_OK,
    TL_ERROR_CODES(TL_ERROR_ENUMERATOR)
} tl_error_code;

typedef struct {
    const char *code; // A string literal such as "CUT_OFF"; as stable as the error codes.
    char message[TL_MESSAGE_SIZE];
    // Read these with tl_warning_data(). A text argument holds an offset into `texts`, so a warning may move.
    tl_message stored;
    char texts[TL_MESSAGE_SIZE];
} tl_warning;

typedef struct {
    tl_error_code error;
    char message[TL_MESSAGE_SIZE];
    tl_warning *warnings;
    size_t warning_count;
    bool strict;      // Damage is an error.
    unsigned threads; // How many the work may use; 0 is one for each core. See base/parallel.h.
    // `total` is 0 when it is not known.
    void (*on_progress)(void *context, const char *task, uint64_t done, uint64_t total);
    bool (*is_cancelled)(void *context); // Asked whenever progress is made. May be NULL.
    void *progress_context;
} tl_diag;

// These take the id of a kind in writers/messages/, and then its arguments:
//
//     return TL_DAMAGE(diag, manifest_damaged, stream->name);

// Records a warning. A repeated one is kept once, and after 200 only those of a new kind are kept.
#define TL_WARN(diag, ...) tl_add_warning(diag, TL_MESSAGE(tl_warning_, __VA_ARGS__))
// Damage that can be read past: a warning and true, or under `strict` an error and false.
#define TL_DAMAGE(diag, ...) tl_add_damage(diag, TL_MESSAGE(tl_warning_, __VA_ARGS__))
// Records an error, unless there is one: the first cause is the one that helps. Returns false.
#define TL_FAIL(diag, ...) tl_set_error(diag, TL_MESSAGE(tl_error_, __VA_ARGS__))

void tl_add_warning(tl_diag *diag, const tl_message *message);
bool tl_add_damage(tl_diag *diag, const tl_message *message);
bool tl_set_error(tl_diag *diag, const tl_message *message);

// As TL_FAIL, for an error that reads the same in every front end because it names no option or command.
bool tl_fail(tl_diag *diag, tl_error_code code, const char *format, ...) TL_PRINTF(3, 4);
// The error for a system call that has just set errno: "cannot ACTION PATH: reason". Returns false.
bool tl_fail_errno(tl_diag *diag, const char *action, const char *path);
// Returns false.
bool tl_out_of_memory(tl_diag *diag);

// Adds a warning that another diag, or an earlier call, had.
void tl_repeat_warning(tl_diag *diag, const tl_warning *warning);
// Adds another thread's warnings and error, and frees them there. False if `diag` then holds an error.
bool tl_take_over_diag(tl_diag *diag, tl_diag *other);
bool tl_has_warning(const tl_diag *diag, const char *code);
// The latest warning that is about the input, and not about the number of warnings. NULL if there is none.
const tl_warning *tl_last_warning(const tl_diag *diag);
// A warning's kind and arguments, valid until the warning moves. tl_add_warning() can pass it to another
// diag.
tl_message tl_warning_data(const tl_warning *warning);
// Turns an error about a damaged or unsupported input into the warning FILE_SKIPPED, unless the diag is
// strict. Any other error stands, and the result is false.
bool tl_skip_unreadable_file(tl_diag *diag);
// False, with an error, if the work has been cancelled.
bool tl_progress(tl_diag *diag, const char *task, uint64_t done, uint64_t total);

const char *tl_error_name(tl_error_code code);
void tl_diag_free(tl_diag *diag);

static inline bool tl_ok(const tl_diag *diag) {
    return diag->error == TL_OK;
}
