#include "cli/recording/options.h"

#include "base/os/file.h"
#include "base/units.h"
#include "cli/inputs.h"
#include "recorder/os/system.h"

#include <limits.h>

#define DEFAULT_TIMEOUT (10 * (int64_t)TL_NS_PER_SECOND)

const tl_option tl_recorder_options[] = {
    {"pid", 'p', "PID", "The process, by its id"},
    {"name", 'n', "NAME", "The process, by its name in `tracelift ps`"},
    {"output", 'o', "DIR", "The recording's folder"},
    {"buffer-size", 0, "SIZE",
     "The memory that a heap snapshot may take in the process (default: what can be spared)"},
    {"force", 0, NULL, "Take heap snapshots even where they may crash or stall the program"},
    {"no-gcdump", 0, NULL, "Write no .gcdump beside each heap snapshot; only other tools need it"},
    {"no-sources", 0, NULL, "Do not copy the program's source files into the recording"},
    TL_SYMBOL_OPTIONS,
    {"timeout", 0, "TIME", "How long to wait for a process that does not answer (default 10s)"},
    {"runtime", 0, "NAME", "auto or dotnet"},
    {"json", 0, NULL, "Print the result, or the error, as JSON"},
    {0},
};

static bool read_folders(tl_cli *cli, const char *option, tl_string_array *folders) {
    *folders = tl_arg_list(cli, option);
    TL_EACH(const char *const, folder, folders) {
        if (!tl_os_can_read(*folder)) return tl_fail_errno(cli->diag, "read", *folder);
    }
    return tl_ok(cli->diag);
}

bool tl_read_recorder_options(tl_cli *cli, bool has_command, tl_recorder_request *request) {
    *request = (tl_recorder_request){
        .pid = (int)tl_arg_count(cli, "pid", 0, INT_MAX),
        .name = tl_arg(cli, "name"),
        .timeout = tl_arg_duration(cli, "timeout", DEFAULT_TIMEOUT),
        .snapshot = {tl_arg_size(cli, "buffer-size", 0), tl_flag(cli, "force")},
        .recording = {.folder = tl_arg(cli, "output"), .no_sources = tl_flag(cli, "no-sources")},
    };
    const char *command = cli->command->name, *folder = request->recording.folder,
               *runtime = tl_arg(cli, "runtime");
    if (tl_flag(cli, "pid") && !request->pid) return tl_bad_value(cli, "pid", "a process id");
    if (request->timeout <= 0) return tl_bad_value(cli, "timeout", "a time above 0");
    if (tl_flag(cli, "buffer-size") && (request->snapshot.buffer_size < 1 << 20 ||
                                        request->snapshot.buffer_size > (int64_t)TL_LARGEST_BUFFER_MB << 20))
        return tl_bad_value(cli, "buffer-size", "a size from 1M to 4095M");
    if (cli->operands_before_dashes)
        return tl_fail(cli->diag, TL_ERROR_USAGE, "%s does not expect \"%s\": tracelift %s %s", command,
                       cli->operands.items[0], command, cli->command->usage);
    if (!!request->pid + !!request->name + has_command != 1)
        return tl_fail(cli->diag, TL_ERROR_USAGE, "%s needs exactly one process: tracelift %s %s", command,
                       command, cli->command->usage);
    if (!folder || !*folder || strcmp(folder, "-") == 0)
        return tl_fail(cli->diag, TL_ERROR_USAGE, "%s needs a folder to write to, as in -o app.trace.",
                       command);
    if (runtime && strcmp(runtime, "auto") != 0 && strcmp(runtime, "dotnet") != 0)
        return tl_fail(cli->diag, TL_ERROR_UNSUPPORTED_RUNTIME,
                       "tracelift cannot record the runtime \"%s\". --runtime takes auto or dotnet.",
                       runtime);
    return read_folders(cli, "symbols", &request->recording.symbol_folders) &&
           read_folders(cli, "source", &request->recording.source_folders);
}

tl_sampler_choice tl_chosen_sampler(tl_cli *cli, tl_sampler_choice fallback) {
    tl_sampler_choice choice = (tl_sampler_choice)tl_arg_choice(cli, "sampler", (int)fallback);
    if (tl_has_kernel_sampler) return choice;
    if (choice == TL_SAMPLER_KERNEL || tl_flag(cli, "rate"))
        TL_FAIL(cli->diag, needs_linux, choice == TL_SAMPLER_KERNEL ? "--sampler kernel" : "--rate");
    return TL_SAMPLER_RUNTIME;
}

bool tl_find_requested_process(tl_cli *cli, const tl_recorder_request *request, tl_process *process) {
    return request->name ? tl_find_process_named(cli->arena, request->name, process)
                         : tl_find_process(cli->arena, request->pid, process);
}

bool tl_recorder_outcome(tl_diag *diag, bool ok) {
    switch (diag->error) {
    case TL_OK:
    case TL_ERROR_USAGE:
    case TL_ERROR_PROCESS_NOT_FOUND:
    case TL_ERROR_UNSUPPORTED_RUNTIME:
    case TL_ERROR_PERMISSION_DENIED:
    case TL_ERROR_ALREADY_PROFILING:
    case TL_ERROR_ATTACH_FAILED: break;
    default: diag->error = TL_ERROR_OTHER;
    }
    return ok;
}
