// What a flight recorder is asked to keep, and when to save it. Times are in nanoseconds.
#pragma once

#include "base/array.h"

// In the manifest and in the names of saved spans.
#define TL_TRIGGER_KINDS(X)                                                                                  \
    X(CPU, "cpu")                                                                                            \
    X(MEMORY, "memory")                                                                                      \
    X(GC_PAUSE, "gc-pause") X(EXCEPTION, "exception") X(REQUEST, "request") X(SIGNAL, "signal")

#define TL_TRIGGER_ENUMERATOR(kind, name) TL_TRIGGER_##kind,
typedef enum {
    TL_TRIGGER_KINDS(TL_TRIGGER_ENUMERATOR)
} tl_trigger_kind;

static inline const char *tl_trigger_name(tl_trigger_kind kind) {
#define TL_TRIGGER_NAME(kind, name) name,
    static const char *const names[] = {TL_TRIGGER_KINDS(TL_TRIGGER_NAME)};
    return names[kind];
}

typedef struct {
    tl_trigger_kind kind;
    const char *text; // As the user gave it.
    int64_t limit;    // Bytes of memory, or the time of a pause or a request.
    double share;     // Of one core, or of the memory limit if `limit` is 0.
    int64_t window;   // Over which CPU use is averaged.
    const char *type; // Of an exception; NULL for any.
    int signal_number;
} tl_trigger_rule;

typedef TL_ARRAY(tl_trigger_rule) tl_trigger_rules;

enum {
    TL_MOST_RULES = 64
};

typedef struct {
    int64_t keep_time, keep_size; // 0 is no bound. With neither, the recording is a plain one.
    tl_trigger_rules rules;
    int64_t after, cooldown;
    size_t most_saves;
    bool saves_heap;
    // These outlast a run of a program that is followed. Otherwise they are NULL.
    const char *saves_folder;
    int64_t *last_saved; // For each rule.
} tl_flight_options;

static inline bool tl_has_trigger(const tl_trigger_rules *rules, tl_trigger_kind kind) {
    TL_EACH(const tl_trigger_rule, rule, rules) {
        if (rule->kind == kind) return true;
    }
    return false;
}

static inline bool tl_is_flight(const tl_flight_options *options) {
    return options->keep_time || options->keep_size;
}

// A rule was met.
typedef struct {
    const tl_trigger_rule *rule;
    int64_t time;  // On the monotonic clock.
    int64_t value; // What was measured: thousandths of a core, bytes or a time. Otherwise 0.
} tl_firing;

typedef enum {
    TL_SAVE_BEGUN,
    TL_SAVE_FINISHED,
    TL_SAVE_COOLING_DOWN, // Only a signal's firing is reported so, since somebody waits for its effect.
    TL_SAVE_OVER_CAP,
    TL_SAVE_LACKS_LIMIT, // The rule cannot fire: it is about a share of a memory limit, and there is none.
} tl_save_news;

// Bit N stands for signal N + 1.
static inline uint64_t tl_trigger_signals(const tl_flight_options *options) {
    uint64_t bits = 0;
    TL_EACH(const tl_trigger_rule, rule, &options->rules) {
        if (rule->kind == TL_TRIGGER_SIGNAL) bits |= UINT64_C(1) << (rule->signal_number - 1);
    }
    return bits;
}

static inline bool tl_is_trigger_signal(const tl_flight_options *options, int signal_number) {
    return signal_number > 0 && tl_trigger_signals(options) >> (signal_number - 1) & 1;
}
