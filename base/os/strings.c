#include "base/os/strings.h"

char *tl_cut_word(char **rest, const char *separators) {
    char *word = NULL;
    do word = tl_cut_field(rest, separators);
    while (word && !*word);
    return word;
}
