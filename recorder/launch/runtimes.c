#include "recorder/launch/runtimes.h"

#include "base/os/file.h"
#include "recorder/ipc/request.h"
#include "recorder/os/connection.h"
#include "recorder/os/system.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    // A runtime greets with a magic word, a cookie of its own, its process id and two spare bytes.
    GREETING_SIZE = 34,
    COOKIE_OFFSET = 8
};

// A value of the user's is kept, so that 0 turns it off.
static bool turn_on(const char *name) {
    return getenv(name) || tl_set_variable(name, "1");
}

bool tl_set_launch_variables(tl_arena *arena, const tl_launch_plan *plan, const char *port) {
    const char *others = getenv("DOTNET_DiagnosticPorts");
    const char *ports =
        tl_format(arena, "%s%s%s,connect,suspend", others ? others : "", others && *others ? ";" : "", port);
    if (!ports || !tl_set_variable("DOTNET_DiagnosticPorts", ports)) return false;
    if (plan->exact_frames &&
        !(tl_set_variable("DOTNET_TieredPGO", "0") && tl_set_variable("DOTNET_ReadyToRun", "0")))
        return false;
    // The runtime reads these only as it starts.
    return !plan->reports_inlining ||
           (turn_on("DOTNET_RichDebugInfo") && turn_on("DOTNET_TrackDynamicMethodDebugInfo"));
}

bool tl_read_greeting(int connection, uint64_t *cookie) {
    uint8_t greeting[GREETING_SIZE];
    if (tl_receive(connection, greeting, sizeof greeting) != GREETING_SIZE ||
        memcmp(greeting, "ADVR_V1", COOKIE_OFFSET) != 0)
        return false;
    *cookie = tl_load_u64(greeting + COOKIE_OFFSET) ^ tl_load_u64(greeting + COOKIE_OFFSET + sizeof *cookie);
    return true;
}

void tl_send_resume(int connection) {
    uint8_t request[TL_IPC_HEADER_SIZE];
    tl_put_ipc_header(request, TL_COMMAND_RESUME, sizeof request);
    tl_send(connection, (tl_bytes){request, sizeof request});
}

tl_launched_runtime tl_name_runtime(tl_diag *diag, int pid) {
    tl_arena scratch = tl_arena_new(diag);
    tl_string_array arguments = tl_read_proc_arguments(&scratch, pid);
    const char *name = tl_name_of_process(&scratch, &arguments);
    tl_launched_runtime runtime = {.pid = pid};
    snprintf(runtime.name, sizeof runtime.name, "%s", name ? name : "");
    tl_arena_free(&scratch);
    return runtime;
}

static bool is_separator(char character) {
    return character && strchr(tl_os_separators, character);
}

// Any folder on the way may be called "sdk". The real one has a folder for each version, with dotnet.dll.
static bool is_in_sdk(tl_arena *scratch, const char *path) {
    for (const char *at = path; (at = strstr(at, "sdk")); at++) {
        if (at == path || !is_separator(at[-1]) || !is_separator(at[strlen("sdk")])) continue;
        const char *version_end = strpbrk(at + strlen("sdk/"), tl_os_separators);
        const char *marker =
            version_end ? tl_format(scratch, "%.*s/dotnet.dll", (int)(version_end - path), path) : NULL;
        if (marker && tl_os_path_info(marker).kind != TL_FILE_MISSING) return true;
    }
    return false;
}

static bool is_build_tool(tl_diag *diag, int pid) {
    tl_arena scratch = tl_arena_new(diag);
    tl_string_array arguments = tl_read_proc_arguments(&scratch, pid);
    const char *path = tl_read_proc_executable(&scratch, pid);
    if (tl_is_dotnet_host(path)) path = tl_hosted_assembly(&arguments);
    bool is_tool = !path || (is_in_sdk(&scratch, path) && strcmp(tl_base_name(path), "fsi.dll") != 0);
    tl_arena_free(&scratch);
    return is_tool;
}

// Such as `dotnet build`, which runs no program of the user's.
static bool is_build_command(tl_diag *diag, int pid) {
    static const char *const commands[] = {"build", "msbuild", "publish", "pack", "restore", "format"};
    tl_arena scratch = tl_arena_new(diag);
    tl_string_array arguments = tl_read_proc_arguments(&scratch, pid);
    bool found = false;
    for (size_t i = 0; arguments.count > 1 && i < TL_COUNT_OF(commands); i++)
        found |= strcmp(arguments.items[1], commands[i]) == 0;
    tl_arena_free(&scratch);
    return found;
}

bool tl_is_passed_over(tl_diag *diag, const tl_launch_plan *plan, tl_runtime_filter *filter, int pid) {
    if (!filter->has_met_runtime)
        filter->offers_build_tools = plan->holds_others && is_build_command(diag, pid);
    filter->has_met_runtime = true;
    return !filter->offers_build_tools && is_build_tool(diag, pid);
}
