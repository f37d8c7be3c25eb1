// Only Linux's kernel counts the processes that it kills for want of memory.
#include "recorder/death_watch.h"

tl_death_watch tl_watch_for_death(tl_arena *arena, tl_kernel_folders kernel, int pid) {
    (void)arena, (void)kernel, (void)pid;
    return (tl_death_watch){0};
}

void tl_keep_death_watch(tl_death_watch *watch, tl_kernel_folders kernel, int64_t now) {
    (void)watch, (void)kernel, (void)now;
}

tl_process_end tl_judge_death(const tl_death_watch *watch, tl_kernel_folders kernel, int status,
                              bool was_orderly) {
    (void)watch, (void)kernel;
    tl_process_end end = {TL_ENDING_EXIT, tl_exit_code(status), tl_exit_signal(status),
                          .is_crash = tl_crash_signal(status)};
    if (end.signal >= 0) end.kind = TL_ENDING_SIGNAL;
    if (status < 0 && !was_orderly) end.kind = TL_ENDING_UNKNOWN;
    return end;
}
