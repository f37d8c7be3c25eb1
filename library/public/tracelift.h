// libtracelift: reads .NET traces, heap snapshots and tracelift's recordings, and answers questions about
// them. It needs no .NET. Build with `pkg-config --cflags --libs tracelift`.
//
// Ownership. Every call that returns a tracelift_result gives it to the caller, who frees it. A result owns
// all that is read from it, and stays valid after a refresh or a close. Arguments are only borrowed for the
// call, unless it says otherwise.
//
// Threads. There is no global state. One thread at a time may use a tracelift_inputs or a tracelift_result;
// different ones may be used at once.
//
// Errors. A call's error and warnings are in its result, and a failed call does not harm later ones. A result
// is NULL only when there is no memory. Every function that takes a result accepts that NULL as such an
// error.
//
// Compatibility. Later versions add functions, keys, and members at the ends of the structs, and take none
// away. Set a struct's `size` to its sizeof and zero the rest, as an initialiser does.
#ifndef TRACELIFT_H
#define TRACELIFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef struct tracelift_inputs tracelift_inputs;
typedef struct tracelift_result tracelift_result;

typedef struct {
    size_t size;
    // Further places to look for the program's assemblies and for its sources. Each list ends with NULL, or
    // is NULL.
    const char *const *symbol_folders;
    const char *const *source_folders;
    uint32_t process_id; // Which process to read where the captures hold several; 0 chooses one.
    bool strict;         // A capture that is cut off, damaged or lost events is an error, not a warning.
    // Asked now and then during long calls, on the calling thread, until the inputs are closed. If it returns
    // true, that call fails with CANCELLED. May be NULL.
    bool (*is_cancelled)(void *context);
    void *context;
} tracelift_options;

// What to ask of the samples. Any member may be 0 or NULL.
typedef struct {
    size_t size;
    const char *metric; // As `tracelift top --metric` takes it; NULL is CPU time.
    // PCRE2 patterns for the names of functions, one on each line.
    const char *focus;     // Keep only the stacks with such a function.
    const char *ignore;    // Drop the stacks with such a function.
    const char *hide;      // Charge such functions' time to their callers.
    const char *threads;   // Ids, as in "12,15", or a pattern for threads' names.
    double from_ms, to_ms; // In each recording; if negative, before its end. A `to_ms` of 0 is its end.
    size_t most_rows;      // 0 gives all.
} tracelift_query;

// A constant string such as "0.1.0".
const char *tracelift_version(void);

// Reads captures, recordings, archives or folders of them. `options` may be NULL. `*inputs` is NULL if the
// result has an error; otherwise close it with tracelift_close().
tracelift_result *tracelift_open(const char *const *paths, size_t count, const tracelift_options *options,
                                 tracelift_inputs **inputs);
// Reads only the files that are new or have changed. The result's key "changed" says whether there were any.
tracelift_result *tracelift_refresh(tracelift_inputs *inputs);
// NULL is fine.
void tracelift_close(tracelift_inputs *inputs);

// These give what `tracelift top`, `lines` and `leaks` print with --json. `query` may be NULL.
tracelift_result *tracelift_top(tracelift_inputs *inputs, const tracelift_query *query);
tracelift_result *tracelift_lines(tracelift_inputs *inputs, const tracelift_query *query);
tracelift_result *tracelift_leaks(tracelift_inputs *inputs);
// What `tracelift explain` prints with --json.
tracelift_result *tracelift_explain(tracelift_inputs *inputs);

// NULL if the call succeeded, or else a code such as "FILE_NOT_FOUND". The message is in English, and names
// the cause and the remedy.
const char *tracelift_error_code(const tracelift_result *result);
const char *tracelift_error_message(const tracelift_result *result);

// The whole result as one JSON object in UTF-8. It always has the list "warnings", whose rows have a "code"
// and a "message". NULL only for a NULL result.
const char *tracelift_json(const tracelift_result *result);

// These read the same without a JSON parser. `list` is the key of a list of rows, such as "lines"; with NULL,
// `key` is one of the result's own and `row` is ignored. For what is missing, null or of another type they
// give 0, NULL and NaN. True is 1 and false is 0.
size_t tracelift_count(const tracelift_result *result, const char *list);
const char *tracelift_text(const tracelift_result *result, const char *list, size_t row, const char *key);
double tracelift_number(const tracelift_result *result, const char *list, size_t row, const char *key);

// NULL is fine.
void tracelift_free(tracelift_result *result);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
