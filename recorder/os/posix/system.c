#include "recorder/os/system.h"

#include <stdlib.h>
#include <sys/random.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

const char tl_program_ending[] = "";

#ifdef __linux__
const bool tl_has_kernel_sampler = true;
#else
const bool tl_has_kernel_sampler = false;
#endif

// The command runs in a shell of its own, so that its syntax errors reach the log too.
tl_string_array tl_logged_shell_command(tl_arena *arena, const char *command, const char *log) {
    const char *words[] = {"/bin/sh", "-c", "exec /bin/sh -c \"$1\" </dev/null >\"$0\" 2>&1", log, command};
    tl_string_array array = {0};
    for (size_t i = 0; i < TL_COUNT_OF(words); i++)
        if (!TL_PUSH(arena, &array, words[i])) return (tl_string_array){0};
    return array;
}

bool tl_set_variable(const char *name, const char *value) {
    return setenv(name, value, true) == 0;
}

bool tl_random_bytes(void *bytes, size_t size) {
    return getentropy(bytes, size) == 0;
}

// Left alone, glibc raises this limit and then keeps large freed blocks.
void tl_keep_little_memory(void) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 32 << 10);
#endif
}
