#include "recorder/os/system.h"

#include "base/os/windows/win32.h"
#include "base/text.h"

#include <errno.h>
#include <ntsecapi.h>

const char tl_program_ending[] = ".exe";
const bool tl_has_kernel_sampler = false;

tl_string_array tl_logged_shell_command(tl_arena *arena, const char *command, const char *log) {
    const char *words[] = {"cmd.exe", "/d", "/s", "/c",
                           tl_format(arena, "(%s) <NUL >\"%s\" 2>&1", command, log)};
    tl_string_array array = {0};
    for (size_t i = 0; i < TL_COUNT_OF(words); i++)
        if (!words[i] || !TL_PUSH(arena, &array, words[i])) return (tl_string_array){0};
    return array;
}

// The value may hold what getenv() gave, which is in the system's code page.
bool tl_set_variable(const char *name, const char *value) {
    return tl_check_call(SetEnvironmentVariableA(name, value));
}

bool tl_random_bytes(void *bytes, size_t size) {
    errno = EIO;
    return RtlGenRandom(bytes, (ULONG)size);
}

// Windows does that anyway.
void tl_keep_little_memory(void) {
}
