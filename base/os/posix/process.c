#include "base/os/process.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

const bool tl_os_has_posix_shell = true;

uint32_t tl_os_process_id(void) {
    return (uint32_t)getpid();
}

// A handler, because a program that we launch would inherit an ignored signal.
static void let_the_write_fail(int signal_number) {
    (void)signal_number;
}

void tl_os_survive_failed_writes(void) {
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = let_the_write_fail}, NULL);
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = let_the_write_fail}, NULL);
}

bool tl_os_is_terminal(int descriptor) {
    return isatty(descriptor);
}

bool tl_os_enable_escapes(int descriptor) {
    return isatty(descriptor);
}

size_t tl_os_terminal_width(int descriptor) {
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}
