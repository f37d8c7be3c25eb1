#include "base/os/windows/win32.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

// Backslashes are special only before a quote: each pair is one, and an odd one makes the quote a character.
static const char *copy_word(const char *at, bool is_program, char **out) {
    for (bool is_quoted = false; *at && (is_quoted || !strchr(BLANKS, *at)); at++) {
        size_t slashes = is_program ? 0 : strspn(at, "\\");
        bool precede_quote = at[slashes] == '"';
        for (size_t i = precede_quote ? slashes / 2 : slashes; i; i--) *(*out)++ = '\\';
        if (!precede_quote && slashes) {
            at += slashes - 1;
            continue;
        }
        at += slashes;
        if (!precede_quote || slashes % 2)
            *(*out)++ = *at;
        else if (is_quoted && at[1] == '"' && !is_program)
            *(*out)++ = *++at;
        else
            is_quoted = !is_quoted;
    }
    *(*out)++ = '\0';
    return at;
}

char **tl_split_command_line(const char *line, int *count) {
    size_t length = strlen(line), most_words = length / 2 + 2;
    char **words = calloc(most_words * sizeof *words + length + 1, 1);
    if (!words) return NULL;
    char *out = (char *)(words + most_words);
    for (*count = 0; *(line += strspn(line, BLANKS)); ++*count) {
        words[*count] = out;
        line = copy_word(line, !*count, &out);
    }
    return words;
}
