#include "recorder/process/helper.h"

#include <limits.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

void tl_become_helper(const char *name) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    prctl(PR_SET_NAME, name);
}

static void close_between(int first, int end) {
    if (first >= end || syscall(SYS_close_range, first, end - 1, 0) == 0) return;
    long limit = sysconf(_SC_OPEN_MAX); // Kernels before 5.9 lack that call.
    for (int descriptor = first; descriptor < end && descriptor < limit; descriptor++) close(descriptor);
}

void tl_close_descriptors_except(const int *kept, size_t count) {
    for (int first = 0;;) {
        int next = INT_MAX;
        for (size_t i = 0; i < count; i++)
            if (kept[i] >= first && kept[i] < next) next = kept[i];
        close_between(first, next);
        if (next == INT_MAX) return;
        first = next + 1;
    }
}
