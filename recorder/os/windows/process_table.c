#include "recorder/os/basic/process_table.h"

#include "base/os/time.h"
#include "base/units.h"
#include "recorder/os/windows/pipes.h"

#include <errno.h>
#include <psapi.h>
#include <stdlib.h>
#include <tlhelp32.h>
#include <winternl.h>

enum {
    NS_PER_TICK = 100,
    LONGEST_PATH = 1 << 15
};

static HANDLE open_process(int pid, DWORD further_access) {
    HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | further_access, false, (DWORD)pid);
    tl_check_call(process);
    return process;
}

// Windows ignores the last two bits of an id. It counts threads only in a list of all processes, which is
// slow.
bool tl_read_proc_stat(int pid, tl_proc_stat *stat) {
    HANDLE process = open_process(pid, SYNCHRONIZE);
    if (!process) return false;
    FILETIME start, end, kernel, user;
    bool runs = GetProcessId(process) == (DWORD)pid && WaitForSingleObject(process, 0) == WAIT_TIMEOUT &&
                GetProcessTimes(process, &start, &end, &kernel, &user);
    CloseHandle(process);
    errno = ESRCH;
    if (runs)
        *stat = (tl_proc_stat){.state = 'R',
                               .threads = -1,
                               .start_ticks = (uint64_t)tl_unix_ns_of(start) / TL_NS_PER_MS,
                               .user_ns = (int64_t)tl_ticks_of(user) * NS_PER_TICK,
                               .system_ns = (int64_t)tl_ticks_of(kernel) * NS_PER_TICK,
                               .exit_status = -1};
    return runs;
}

int64_t tl_process_age_ms(const tl_process *process) {
    return tl_os_unix_ns() / TL_NS_PER_MS - (int64_t)process->start_ticks;
}

bool tl_list_process_links(tl_arena *arena, tl_process_links *links) {
    HANDLE list = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    if (!tl_check_call(list != INVALID_HANDLE_VALUE)) return false;
    PROCESSENTRY32W entry = {.dwSize = sizeof entry};
    for (bool more = Process32FirstW(list, &entry); more; more = Process32NextW(list, &entry))
        (void)TL_PUSH(arena, links,
                      (tl_process_link){(int)entry.th32ProcessID, (int)entry.th32ParentProcessID});
    CloseHandle(list);
    return tl_ok(arena->diag);
}

const char *tl_find_diagnostics_address(tl_arena *arena, int pid, const tl_proc_stat *stat) {
    (void)stat;
    const char *name = tl_format(arena, TL_PIPE_FOLDER "dotnet-diagnostic-%d", pid);
    return name && (WaitNamedPipeA(name, 1) || GetLastError() == ERROR_SEM_TIMEOUT) ? name : NULL;
}

static const char *copy_wide(tl_arena *arena, const wchar_t *text, size_t length) {
    return tl_copy_utf16(arena, (tl_bytes){(const uint8_t *)text, length * sizeof *text});
}

const char *tl_read_proc_executable(tl_arena *arena, int pid) {
    wchar_t path[LONGEST_PATH];
    DWORD length = LONGEST_PATH;
    HANDLE process = open_process(pid, 0);
    bool is_known = process && QueryFullProcessImageNameW(process, 0, path, &length);
    if (process) CloseHandle(process);
    const char *copy = is_known ? copy_wide(arena, path, length) : NULL;
    return copy ? copy : "";
}

// It lies in the process's own memory. NULL if that is closed to us.
static const char *read_command_line(tl_arena *arena, HANDLE process) {
    PROCESS_BASIC_INFORMATION basics;
    PEB block;
    RTL_USER_PROCESS_PARAMETERS parameters;
    wchar_t line[LONGEST_PATH];
    bool is_read =
        NtQueryInformationProcess(process, ProcessBasicInformation, &basics, sizeof basics, NULL) == 0 &&
        ReadProcessMemory(process, basics.PebBaseAddress, &block, sizeof block, NULL) &&
        ReadProcessMemory(process, block.ProcessParameters, &parameters, sizeof parameters, NULL) &&
        ReadProcessMemory(process, parameters.CommandLine.Buffer, line, parameters.CommandLine.Length, NULL);
    return is_read ? copy_wide(arena, line, parameters.CommandLine.Length / sizeof *line) : NULL;
}

tl_string_array tl_read_proc_arguments(tl_arena *arena, int pid) {
    HANDLE process = open_process(pid, PROCESS_VM_READ);
    const char *line = process ? read_command_line(arena, process) : NULL;
    if (process) CloseHandle(process);
    int count = 0;
    char **words = line ? tl_split_command_line(line, &count) : NULL;
    tl_string_array arguments = {0};
    for (int i = 0; i < count; i++) {
        const char *word = tl_copy_string(arena, words[i]);
        if (word) (void)TL_PUSH(arena, &arguments, word);
    }
    free(words);
    if (!arguments.count) (void)TL_PUSH(arena, &arguments, tl_read_proc_executable(arena, pid));
    return arguments;
}

bool tl_read_process_size(int pid, tl_process_size *size) {
    HANDLE process = open_process(pid, 0);
    if (!process) return false;
    PROCESS_MEMORY_COUNTERS counters = {0};
    bool is_known = K32GetProcessMemoryInfo(process, &counters, sizeof counters);
    CloseHandle(process);
    *size = (tl_process_size){(int64_t)counters.WorkingSetSize, (int64_t)counters.PagefileUsage};
    return is_known;
}

// An allocation fails once memory and page file are promised to others, however much of them is in use.
int64_t tl_available_memory(void) {
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    GlobalMemoryStatusEx(&memory);
    return (int64_t)TL_MIN(memory.ullAvailPhys, memory.ullAvailPageFile);
}
