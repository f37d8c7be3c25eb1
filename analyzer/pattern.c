#include "analyzer/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

enum {
    MATCH_LIMIT = 1000000
};

struct tl_pattern {
    tl_diag *diag;
    const char *role, *text;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
};

tl_pattern *tl_pattern_new(tl_arena *arena, const char *role, const char *text) {
    tl_pattern *pattern = TL_NEW(arena, tl_pattern, 1);
    if (!pattern) return NULL;
    *pattern = (tl_pattern){.diag = arena->diag, .role = role, .text = text};
    int error = 0;
    PCRE2_SIZE offset = 0;
    pattern->code = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
                                  PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &error, &offset, NULL);
    if (!pattern->code) {
        PCRE2_UCHAR reason[160];
        pcre2_get_error_message(error, reason, sizeof reason);
        tl_fail(arena->diag, TL_ERROR_USAGE,
                "%s \"%s\" is not a valid pattern: %s at character %zu. Put \\Q before it to match the text "
                "as it is.",
                role, text, (const char *)reason, offset);
        return NULL;
    }
    pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE); // Matching works without, only slower.
    pattern->match = pcre2_match_data_create(1, NULL);
    pattern->limits = pcre2_match_context_create(NULL);
    if (pattern->match && pattern->limits) {
        pcre2_set_match_limit(pattern->limits, MATCH_LIMIT);
        return pattern;
    }
    tl_pattern_free(pattern);
    tl_fail(arena->diag, TL_ERROR_OUT_OF_MEMORY, "out of memory.");
    return NULL;
}

void tl_pattern_free(tl_pattern *pattern) {
    if (!pattern) return;
    pcre2_match_context_free(pattern->limits);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
}

bool tl_pattern_matches(tl_pattern *pattern, const char *name) {
    if (!tl_ok(pattern->diag)) return false;
    if (strstr(name, pattern->text) && strlen(pattern->text) > 1) return true;
    int result = pcre2_match(pattern->code, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0, pattern->match,
                             pattern->limits);
    if (result >= 0 || result == PCRE2_ERROR_NOMATCH) return result >= 0;
    return tl_fail(pattern->diag, TL_ERROR_LIMIT_EXCEEDED,
                   "%s \"%s\" backtracks too much. Remove repetition inside repetition, such as (a+)+.",
                   pattern->role, pattern->text);
}
