#include "recorder/os/basic/keeper.h"

#include "base/os/file.h"
#include "recorder/os/macos/pending.h"
#include "recorder/os/posix/signals.h"
#include "recorder/process/procfs.h"

#include <crt_externs.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

// macOS does not hand orphans to us. So the descendants inherit one end of a pipe, which closes with the
// last.
struct tl_family {
    pid_t command;
    int status, lifeline;
};

int tl_start_keeper(tl_arena *arena, const tl_launch_plan *plan, const char *port) {
    int recorder = getpid(), pid = fork();
    if (pid) return pid;
    sigset_t all;
    sigfillset(&all);
    tl_block_signals(&all);
    signal(SIGCHLD, SIG_DFL);
    tl_run_basic_keeper(arena, plan, port, recorder);
    _exit(0);
}

void tl_reap_keeper(int pid) {
    waitpid(pid, NULL, 0);
}

// Returns an errno, or 0.
static int spawn(const tl_launch_plan *plan, char **words, pid_t *pid) {
    sigset_t blocked = tl_signals_blocked_before(&plan->signals);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    int error = posix_spawnp(pid, words[0], NULL, &attributes, words, *_NSGetEnviron());
    posix_spawnattr_destroy(&attributes);
    return error;
}

// A descriptor that we kept would make the reader of a pipe wait.
static void give_up_standard_descriptors(void) {
    int nothing = open("/dev/null", O_RDWR);
    for (int descriptor = TL_STANDARD_INPUT; descriptor <= TL_STANDARD_ERROR; descriptor++)
        dup2(nothing, descriptor);
}

tl_family *tl_start_family(tl_arena *arena, const tl_launch_plan *plan) {
    tl_family *family = TL_NEW(arena, tl_family, 1);
    char **words = TL_NEW(arena, char *, plan->command.count + 1);
    int ends[2];
    if (!family || !words || pipe(ends) != 0) return NULL;
    memcpy(words, plan->command.items, plan->command.count * sizeof *words);
    *family = (tl_family){.status = -1, .lifeline = ends[0]};
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    if ((errno = spawn(plan, words, &family->command))) return NULL;
    close(ends[1]);
    give_up_standard_descriptors();
    return family;
}

int tl_command_status(tl_family *family) {
    int status = 0;
    if (family->status < 0 && waitpid(family->command, &status, WNOHANG) > 0) family->status = status;
    return family->status;
}

bool tl_has_family_ended(tl_family *family) {
    return tl_os_wait_for_input(family->lifeline, 0);
}

// An orphan has lost its parents, but is usually still in our session.
bool tl_is_in_family(const tl_family *family, int pid) {
    (void)family;
    if (getsid(pid) == getsid(0)) return true;
    for (tl_proc_stat stat; pid > 1 && pid != getpid() && tl_read_proc_stat(pid, &stat);) pid = stat.parent;
    return pid == getpid();
}

void tl_signal_family(tl_family *family, int runtime, int signal_number) {
    if (tl_take_pending_signal(signal_number)) return; // The whole group got it.
    if (runtime) kill(runtime, signal_number);
    if (family->status < 0 && family->command != runtime) kill(family->command, signal_number);
}
