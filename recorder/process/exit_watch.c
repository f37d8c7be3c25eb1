#include "recorder/process/exit_watch.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// The kernel's struct pidfd_info, which older headers lack.
typedef struct {
    uint64_t mask, cgroup;
    uint32_t ids[11];
    int32_t exit_status;
} pidfd_facts;

enum {
    HAS_EXIT_STATUS = 1 << 3
};

#define GET_PIDFD_FACTS _IOWR(0xff, 11, pidfd_facts)

tl_exit_watch tl_watch_exit(const tl_process *process) {
    return (tl_exit_watch){process->pid, process->start_ticks, (int)syscall(SYS_pidfd_open, process->pid, 0),
                           -1};
}

int tl_poll_exit(tl_exit_watch *watch) {
    tl_proc_stat stat;
    pidfd_facts facts = {.mask = HAS_EXIT_STATUS};
    if (watch->status >= 0) return watch->status;
    if (tl_read_last_proc_stat(watch->pid, &stat) && stat.start_ticks == watch->start_ticks) {
        if (tl_is_ended_state(stat.state)) watch->status = stat.exit_status;
    } else if (ioctl(watch->descriptor, GET_PIDFD_FACTS, &facts) == 0 && facts.mask & HAS_EXIT_STATUS) {
        watch->status = facts.exit_status;
    }
    return watch->status;
}

void tl_end_exit_watch(tl_exit_watch *watch) {
    if (watch->descriptor >= 0) close(watch->descriptor);
    watch->descriptor = -1;
}
