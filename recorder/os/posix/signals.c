#include "recorder/os/posix/signals.h"

#include <string.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

sigset_t tl_stopping_signals(void) {
    sigset_t stoppers;
    struct sigaction hangup;
    sigemptyset(&stoppers);
    sigaddset(&stoppers, SIGINT);
    sigaddset(&stoppers, SIGTERM);
    bool is_under_nohup = sigaction(SIGHUP, NULL, &hangup) != 0 || hangup.sa_handler == SIG_IGN;
    if (!is_under_nohup) sigaddset(&stoppers, SIGHUP);
    return stoppers;
}

uint64_t tl_block_signals(const sigset_t *set) {
    sigset_t before;
    uint64_t bits = 0;
    sigprocmask(SIG_BLOCK, set, &before);
    for (int number = 1; number < NSIG; number++)
        bits |= (uint64_t)(sigismember(&before, number) == 1) << (number - 1);
    return bits;
}

sigset_t tl_signals_blocked_before(const tl_signals *signals) {
    sigset_t before;
    sigemptyset(&before);
    for (int number = 1; number < NSIG; number++)
        if (signals->blocked_before >> (number - 1) & 1) sigaddset(&before, number);
    return before;
}

void tl_restore_blocked_signals(const tl_signals *signals) {
    sigset_t before = tl_signals_blocked_before(signals);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

void tl_restore_signals(const tl_signals *signals) {
    if (signals->source >= 0) close(signals->source);
    tl_restore_blocked_signals(signals);
}

const char *tl_signal_name(int signal_number) {
    return strsignal(signal_number);
}

int tl_user_signal_named(const char *name) {
    if (strcasecmp(name, "USR1") == 0) return SIGUSR1;
    if (strcasecmp(name, "USR2") == 0) return SIGUSR2;
    if (strcasecmp(name, "HUP") == 0) return SIGHUP;
    return strcasecmp(name, "QUIT") == 0 ? SIGQUIT : 0;
}

int tl_exit_code(int status) {
    return status >= 0 && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int tl_exit_signal(int status) {
    return status >= 0 && WIFSIGNALED(status) ? WTERMSIG(status) : -1;
}

int tl_crash_signal(int status) {
    int number = tl_exit_signal(status);
    bool is_fault = number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE;
    return is_fault || number == SIGABRT || number == SIGKILL ? number : 0;
}
