#include "recorder/os/windows/keeper.h"

#include "base/os/file.h"
#include "base/os/process.h"
#include "base/os/strings.h"
#include "base/text.h"
#include "recorder/os/basic/keeper.h"
#include "recorder/os/windows/status.h"

#include <stdlib.h>

#define KEEPER_WORD "::keeper"

// A keeper's arguments.
enum {
    AT_WORD = 1,
    AT_PORT,
    AT_RECORDER,
    AT_SETTINGS, // A letter for each of the plan's flags that is set.
    AT_COMMAND
};

enum {
    LONGEST_PATH = 1 << 15
};

// The keeper is in the job too, which its descendants inherit.
struct tl_family {
    HANDLE job, command;
};

// The reverse of tl_split_command_line().
static void add_quoted(tl_arena *arena, tl_text *line, const char *word) {
    bool is_quoted = !*word || strpbrk(word, " \t\"");
    tl_text_add(arena, line, "\"", is_quoted);
    for (const char *at = word; *at; at++) {
        char after_slashes = at[strspn(at, "\\")];
        tl_text_add(arena, line, "\\", after_slashes == '"' || (is_quoted && !after_slashes));
        tl_text_add(arena, line, at, 1);
    }
    tl_text_add(arena, line, "\"", is_quoted);
}

// cmd knows no escapes. With /s it takes the outer quotes off its last word, and reads the rest as it is.
static bool is_cmd_script(const tl_string_array *words, size_t index) {
    return index > 2 && index + 1 == words->count &&
           tl_compare_any_case(words->items[index - 2], "/s") == 0 &&
           tl_compare_any_case(words->items[index - 1], "/c") == 0;
}

static const char *join_words(tl_arena *arena, const tl_string_array *words, bool is_for_keeper) {
    tl_text line = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *script =
            !is_for_keeper && is_cmd_script(words, i) ? tl_format(arena, "\"%s\"", words->items[i]) : NULL;
        tl_text_add(arena, &line, " ", i > 0);
        script ? (void)tl_text_add_string(arena, &line, script) : add_quoted(arena, &line, words->items[i]);
    }
    return tl_ok(arena->diag) ? tl_text_string(&line) : NULL;
}

// It gets our standard handles. No other handle of ours can be inherited. NULL with errno set.
static HANDLE start_process(const wchar_t *program, const char *line) {
    STARTUPINFOW startup = {.cb = sizeof startup,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdInput = tl_handle_of(TL_STANDARD_INPUT),
                            .hStdOutput = tl_handle_of(TL_STANDARD_OUTPUT),
                            .hStdError = tl_handle_of(TL_STANDARD_ERROR)};
    PROCESS_INFORMATION started = {0};
    wchar_t *wide = line ? tl_to_utf16(line) : NULL;
    if (wide &&
        tl_check_call(CreateProcessW(program, wide, NULL, NULL, true, 0, NULL, NULL, &startup, &started)))
        CloseHandle(started.hThread);
    free(wide);
    return started.hProcess;
}

int tl_start_keeper(tl_arena *arena, const tl_launch_plan *plan, const char *port) {
    const char *first[] = {"tracelift", KEEPER_WORD, port, tl_format(arena, "%u", tl_os_process_id()),
                           tl_format(arena, "%s%s%s", plan->exact_frames ? "e" : "",
                                     plan->reports_inlining ? "i" : "", plan->holds_others ? "h" : "")};
    tl_string_array words = {0};
    for (size_t i = 0; i < AT_COMMAND + plan->command.count; i++)
        (void)TL_PUSH(arena, &words, i < AT_COMMAND ? first[i] : plan->command.items[i - AT_COMMAND]);
    wchar_t *self = TL_NEW(arena, wchar_t, LONGEST_PATH);
    if (!tl_ok(arena->diag) || !tl_check_call(GetModuleFileNameW(NULL, self, LONGEST_PATH))) return -1;
    HANDLE keeper = start_process(self, join_words(arena, &words, true));
    if (!keeper) return -1;
    int pid = (int)GetProcessId(keeper);
    CloseHandle(keeper);
    return pid;
}

void tl_reap_keeper(int pid) {
    (void)pid;
}

// A handler, because the command would inherit the order to ignore Ctrl-C.
static BOOL WINAPI carry_on(DWORD event) {
    (void)event;
    return true;
}

bool tl_act_as_keeper(int argc, char **argv) {
    if (argc <= AT_COMMAND || strcmp(argv[AT_WORD], KEEPER_WORD) != 0) return false;
    size_t count = (size_t)argc - AT_COMMAND;
    tl_launch_plan plan = {.command = {(const char **)argv + AT_COMMAND, count, count},
                           .exact_frames = strchr(argv[AT_SETTINGS], 'e'),
                           .reports_inlining = strchr(argv[AT_SETTINGS], 'i'),
                           .holds_others = strchr(argv[AT_SETTINGS], 'h')};
    tl_diag diag = {0};
    tl_arena arena = tl_arena_new(&diag);
    SetConsoleCtrlHandler(carry_on, true);
    tl_run_basic_keeper(&arena, &plan, argv[AT_PORT], (int)strtol(argv[AT_RECORDER], NULL, 10));
    return true;
}

// A handle that we kept would make the reader of a pipe wait, and our folder could not be deleted.
static void let_go_of_surroundings(void) {
    for (int descriptor = TL_STANDARD_INPUT; descriptor <= TL_STANDARD_ERROR; descriptor++)
        tl_os_close(descriptor);
    SetStdHandle(STD_INPUT_HANDLE, NULL);
    SetStdHandle(STD_OUTPUT_HANDLE, NULL);
    SetStdHandle(STD_ERROR_HANDLE, NULL);
    SetCurrentDirectoryW(L"\\");
}

// The job sets no limit, and a descendant that asks to leave it may.
tl_family *tl_start_family(tl_arena *arena, const tl_launch_plan *plan) {
    tl_family *family = TL_NEW(arena, tl_family, 1);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_BREAKAWAY_OK};
    if (!family || !tl_check_call((family->job = CreateJobObjectW(NULL, NULL)) &&
                                  SetInformationJobObject(family->job, JobObjectExtendedLimitInformation,
                                                          &limits, sizeof limits) &&
                                  AssignProcessToJobObject(family->job, GetCurrentProcess())))
        return NULL;
    if (!(family->command = start_process(NULL, join_words(arena, &plan->command, false)))) return NULL;
    let_go_of_surroundings();
    return family;
}

int tl_command_status(tl_family *family) {
    return tl_status_of_process(family->command);
}

bool tl_has_family_ended(tl_family *family) {
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION job = {0};
    QueryInformationJobObject(family->job, JobObjectBasicAccountingInformation, &job, sizeof job, NULL);
    return job.ActiveProcesses <= 1;
}

bool tl_is_in_family(const tl_family *family, int pid) {
    HANDLE process = OpenProcess(PROCESS_QUERY_INFORMATION, false, (DWORD)pid);
    BOOL is_in_job = false;
    if (!process) return false;
    IsProcessInJob(process, family->job, &is_in_job);
    CloseHandle(process);
    return is_in_job;
}

// The console has told all its processes of Ctrl-C. Windows has no way to ask a single one to end.
void tl_signal_family(tl_family *family, int runtime, int signal_number) {
    if (signal_number != SIGTERM) return;
    tl_terminate(family->command);
    HANDLE process = runtime ? OpenProcess(PROCESS_TERMINATE, false, (DWORD)runtime) : NULL;
    if (!process) return;
    tl_terminate(process);
    CloseHandle(process);
}
