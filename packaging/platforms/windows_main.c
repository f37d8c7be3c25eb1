// Takes the place of cli/main.c, whose arguments would be in the system's code page.
#include "base/os/windows/win32.h"
#include "cli/command.h"
#include "recorder/os/windows/keeper.h"
#include "recorder/os/windows/stop.h"

#include <stdlib.h>

enum {
    EXIT_FAILED = 3
};

// libarchive asks the locale for the code page of the names in an archive, and is linked to ask here.
// Nothing sets a locale.
char *__wrap_setlocale(int category, const char *name) {
    (void)category, (void)name;
    return "en.65001";
}

int main(void) {
    int count = 0;
    char *line = tl_to_utf8(GetCommandLineW(), -1);
    char **words = line ? tl_split_command_line(line, &count) : NULL;
    if (!words) return EXIT_FAILED;
    if (count == 3 && strcmp(words[1], TL_STOP_WORD) == 0)
        return tl_stop_recorder(strtoul(words[2], NULL, 10)) ? 0 : EXIT_FAILED;
    return tl_act_as_keeper(count, words) ? 0 : tl_main(count, words);
}
