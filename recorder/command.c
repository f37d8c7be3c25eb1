#include "recorder/command.h"

#include "base/units.h"

#include <errno.h>

enum {
    // A script may end just before the program that it started in the background begins.
    LATE_RUNTIME = TL_NS_PER_SECOND
};

static const char *command_name(const tl_recorder *recorder) {
    return recorder->options->command.items[0];
}

static void pass_signal_on(tl_recorder *recorder) {
    if (recorder->signal_number) tl_signal_launch(&recorder->launch, recorder->signal_number);
    recorder->signal_number = 0;
}

static bool fail_without_runtime(tl_recorder *recorder) {
    const tl_launch *launch = &recorder->launch;
    tl_diag *diag = recorder->arena->diag;
    if ((errno = launch->start_error)) return tl_fail_errno(diag, "run", command_name(recorder));
    if (tl_exit_code(launch->status) >= 0)
        return TL_FAIL(diag, command_exited_early, command_name(recorder), tl_exit_code(launch->status));
    return TL_FAIL(diag, command_signalled_early, command_name(recorder), tl_exit_signal(launch->status));
}

static bool give_up(tl_recorder *recorder) {
    const tl_launch *launch = &recorder->launch;
    tl_diag *diag = recorder->arena->diag;
    if (launch->stuck.pid || !recorder->options->wait) recorder->signal_number = SIGTERM;
    if (!launch->stuck.pid)
        return TL_FAIL(diag, no_runtime_came, command_name(recorder), recorder->options->start_timeout);
    return TL_FAIL(diag, runtime_cannot_connect, launch->stuck.name, launch->port_folder,
                   strerror(launch->stuck_error));
}

// A build takes as long as it takes.
static bool await_runtime(tl_recorder *recorder) {
    const tl_launch *launch = &recorder->launch;
    int64_t timeout = recorder->options->start_timeout, start = tl_os_monotonic_ns(), last_alive = start;
    while (!launch->runtime) {
        int64_t now = tl_os_monotonic_ns();
        if (!launch->exited) last_alive = now;
        if (launch->keeper_has_ended || now - last_alive > LATE_RUNTIME)
            return fail_without_runtime(recorder);
        if (launch->stuck.pid || (timeout && !launch->is_building && last_alive - start > timeout))
            return give_up(recorder);
        tl_wait_for_news(recorder, TL_NEVER);
        pass_signal_on(recorder);
    }
    return true;
}

bool tl_launch_command(tl_recorder *recorder, tl_process *process) {
    const tl_record_options *options = recorder->options;
    // The runtime keeps what it needs for these reports until the program ends.
    bool reports_inlining = (options->cpu || options->alloc) && !tl_is_flight(&options->flight);
    tl_launch_plan plan = {options->command, options->exact_frames, reports_inlining, options->children,
                           recorder->signals};
    return tl_start_launch(recorder->arena, &plan, &recorder->launch) && await_runtime(recorder) &&
           tl_find_process(recorder->arena, recorder->launch.runtime, process);
}

static void report_stuck_runtime(tl_recorder *recorder) {
    const tl_launch *launch = &recorder->launch;
    if (launch->runtime && launch->stuck.pid)
        TL_WARN(recorder->arena->diag, other_runtime_cannot_connect, launch->stuck.name, launch->port_folder);
}

void tl_await_command(tl_recorder *recorder) {
    tl_record_status *status = recorder->status;
    tl_launch *launch = &recorder->launch;
    bool at_limit = status->stop == TL_STOP_DURATION || status->stop == TL_STOP_MAX_SIZE;
    if (at_limit && !recorder->options->wait && !recorder->signal_number) recorder->signal_number = SIGTERM;
    int64_t deadline = TL_NEVER;
    int resumed = 0;
    for (bool told = status->stop == TL_STOP_EXIT; !launch->exited && tl_os_monotonic_ns() < deadline;
         told = true) {
        // The runtime may come only now, after we have given up on it.
        if (resumed != launch->runtime) tl_resume_runtime(launch, resumed = launch->runtime);
        if (recorder->signal_number && deadline == TL_NEVER)
            deadline = tl_os_monotonic_ns() + recorder->options->timeout;
        if (!told && deadline == TL_NEVER) tl_report_phase(recorder, TL_RECORD_AWAITS_EXIT);
        pass_signal_on(recorder);
        tl_wait_for_news(recorder, TL_NEVER);
    }
    report_stuck_runtime(recorder);
    if (!launch->exited) TL_WARN(recorder->arena->diag, command_still_running, command_name(recorder));
    status->exit_code = tl_exit_code(launch->status);
    status->exit_signal = tl_exit_signal(launch->status);
    if (status->exit_signal >= 0) status->exit_signal_name = tl_signal_name(status->exit_signal);
}
