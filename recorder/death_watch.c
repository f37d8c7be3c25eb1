#include "recorder/death_watch.h"

#include "base/units.h"

enum {
    LOOK_EVERY = 2 * TL_NS_PER_SECOND
};

static tl_oom_kills count_kills(tl_arena *scratch, const tl_cgroup *group, tl_kernel_folders kernel) {
    const char *folder = group->folders.count ? group->folders.items[0] : NULL;
    const char *events =
        tl_read_kernel_file_in(scratch, folder, group->is_version_1 ? "memory.oom_control" : "memory.events");
    return (tl_oom_kills){
        tl_keyed_number(events, "oom_kill ", -1),
        tl_keyed_number(tl_read_kernel_file_in(scratch, kernel.proc, "vmstat"), "oom_kill ", -1)};
}

void tl_keep_death_watch(tl_death_watch *watch, tl_kernel_folders kernel, int64_t now) {
    if (now < watch->next_look) return;
    tl_diag ignored = {0};
    tl_arena scratch = tl_arena_new(&ignored);
    watch->earlier = watch->latest;
    watch->latest = count_kills(&scratch, &watch->group, kernel);
    watch->memory_limit = TL_MAX(tl_read_memory_limit(&scratch, &watch->group).limit, 0);
    watch->next_look = now + LOOK_EVERY;
    tl_arena_free(&scratch);
}

tl_death_watch tl_watch_for_death(tl_arena *arena, tl_kernel_folders kernel, int pid) {
    tl_death_watch watch = {.group = tl_find_cgroup(arena, kernel, pid, "memory")};
    tl_keep_death_watch(&watch, kernel, 0);
    watch.earlier = watch.latest;
    return watch;
}

// A container's group goes away with it, and then only the machine's count is left.
static bool has_killed(const tl_death_watch *watch, tl_kernel_folders kernel) {
    tl_diag ignored = {0};
    tl_arena scratch = tl_arena_new(&ignored);
    tl_oom_kills now = count_kills(&scratch, &watch->group, kernel), before = watch->earlier;
    tl_arena_free(&scratch);
    if (before.in_group >= 0 && now.in_group >= 0) return now.in_group > before.in_group;
    return before.in_all >= 0 && now.in_all > before.in_all;
}

tl_process_end tl_judge_death(const tl_death_watch *watch, tl_kernel_folders kernel, int status,
                              bool was_orderly) {
    tl_process_end end = {TL_ENDING_EXIT, tl_exit_code(status), tl_exit_signal(status),
                          .is_crash = tl_crash_signal(status)};
    if (end.signal >= 0) end.kind = TL_ENDING_SIGNAL;
    if (status < 0 && !was_orderly) end.kind = TL_ENDING_UNKNOWN;
    if ((end.signal != TL_SIGKILL && end.kind != TL_ENDING_UNKNOWN) || !has_killed(watch, kernel)) return end;
    return (tl_process_end){TL_ENDING_OUT_OF_MEMORY, -1, TL_SIGKILL, true, watch->memory_limit};
}
