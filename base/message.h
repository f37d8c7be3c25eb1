// A warning or an error as data: its kind, and typed arguments. The kinds and their English are defined in
// writers/messages/.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TL_MESSAGE_SIZE = 1024,
    TL_MOST_ARGUMENTS = 6
};

typedef struct {
    enum {
        TL_ARGUMENT_TEXT,
        TL_ARGUMENT_INTEGER,
        TL_ARGUMENT_REAL
    } type;
    union {
        const char *text;
        int64_t integer;
        double real;
    };
} tl_argument;

typedef struct tl_message_kind tl_message_kind;

// It borrows the text of its arguments.
typedef struct {
    const tl_message_kind *kind;
    size_t count;
    tl_argument arguments[TL_MOST_ARGUMENTS];
} tl_message;

struct tl_message_kind {
    const char *code; // What scripts see, such as "CUT_OFF". Several kinds may share one.
    int error;        // The tl_error_code of an error, and 0 for a warning.
    const char *wording;
    void (*describe)(const tl_message *message, char text[TL_MESSAGE_SIZE]);
};

static inline tl_argument tl_text_argument(const char *text) {
    return (tl_argument){TL_ARGUMENT_TEXT, .text = text ? text : ""};
}

static inline tl_argument tl_integer_argument(int64_t integer) {
    return (tl_argument){TL_ARGUMENT_INTEGER, .integer = integer};
}

static inline tl_argument tl_unsigned_argument(uint64_t integer) {
    return tl_integer_argument(integer > INT64_MAX ? INT64_MAX : (int64_t)integer);
}

static inline tl_argument tl_real_argument(double real) {
    return (tl_argument){TL_ARGUMENT_REAL, .real = real};
}

// clang-format off
#define TL_ARGUMENT(value) _Generic((value), \
    char *: tl_text_argument, const char *: tl_text_argument, double: tl_real_argument, \
    unsigned long: tl_unsigned_argument, unsigned long long: tl_unsigned_argument, \
    default: tl_integer_argument)(value)

// TL_MESSAGE(tl_warning_, id, arguments...) points to a message of the kind tl_warning_ID. The linker refuses
// an id that no table defines, and scripts/check_messages.py refuses the wrong number of arguments.
#define TL_MESSAGE(prefix, ...) \
    TL_EIGHTH(__VA_ARGS__, TL_MESSAGE_6, TL_MESSAGE_5, TL_MESSAGE_4, TL_MESSAGE_3, TL_MESSAGE_2, \
              TL_MESSAGE_1, TL_MESSAGE_0, )(prefix, __VA_ARGS__)
#define TL_EIGHTH(a, b, c, d, e, f, g, eighth, ...) eighth
#define TL_KIND(name) __extension__({ extern const tl_message_kind name; &(name); }) // NOLINT
#define TL_MESSAGE_OF(name, count, ...) (&(const tl_message){TL_KIND(name), count, {__VA_ARGS__}})
#define TL_MESSAGE_0(p, id) TL_MESSAGE_OF(p##id, 0, TL_ARGUMENT(0))
#define TL_MESSAGE_1(p, id, a) TL_MESSAGE_OF(p##id, 1, TL_ARGUMENT(a))
#define TL_MESSAGE_2(p, id, a, b) TL_MESSAGE_OF(p##id, 2, TL_ARGUMENT(a), TL_ARGUMENT(b))
#define TL_MESSAGE_3(p, id, a, b, c) TL_MESSAGE_OF(p##id, 3, TL_ARGUMENT(a), TL_ARGUMENT(b), TL_ARGUMENT(c))
#define TL_MESSAGE_4(p, id, a, b, c, d) \
    TL_MESSAGE_OF(p##id, 4, TL_ARGUMENT(a), TL_ARGUMENT(b), TL_ARGUMENT(c), TL_ARGUMENT(d))
#define TL_MESSAGE_5(p, id, a, b, c, d, e) \
    TL_MESSAGE_OF(p##id, 5, TL_ARGUMENT(a), TL_ARGUMENT(b), TL_ARGUMENT(c), TL_ARGUMENT(d), TL_ARGUMENT(e))
#define TL_MESSAGE_6(p, id, a, b, c, d, e, f) \
    TL_MESSAGE_OF(p##id, 6, TL_ARGUMENT(a), TL_ARGUMENT(b), TL_ARGUMENT(c), TL_ARGUMENT(d), TL_ARGUMENT(e), \
                  TL_ARGUMENT(f))
// clang-format on
