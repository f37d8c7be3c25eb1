#include "recorder/os/windows/status.h"

#include "base/os/file.h"
#include "recorder/process/exit_watch.h"

// A status is an exit code, or this bit and a signal as Linux numbers them, for the sake of the manifest.
enum {
    SIGNALLED = 1 << 30,
    ILLEGAL_INSTRUCTION = 4,
    ABORTED = 6,
    ARITHMETIC_FAULT = 8,
    MEMORY_FAULT = 11,
    LAST_BYTE = 0xff
};

#define UNHANDLED_EXCEPTION 0xE0434352U
#define FAIL_FAST 0x80131623U
#define RUNTIME_FAILURE 0x80131506U
#define MANAGED_STACK_OVERFLOW 0x800703E9U
#define SYSTEM_ERRORS 0xC000U  // The upper half of each, such as a corrupted heap.
#define TERMINATED 0xE000000FU // Ours. The third bit keeps it apart from the system's codes.

static int signal_of(DWORD code) {
    switch (code) {
    case TERMINATED: return SIGTERM;
    case STATUS_CONTROL_C_EXIT: return SIGINT;
    case STATUS_ACCESS_VIOLATION:
    case STATUS_STACK_OVERFLOW:
    case MANAGED_STACK_OVERFLOW: return MEMORY_FAULT;
    case STATUS_ILLEGAL_INSTRUCTION: return ILLEGAL_INSTRUCTION;
    case STATUS_INTEGER_DIVIDE_BY_ZERO: return ARITHMETIC_FAULT;
    case UNHANDLED_EXCEPTION:
    case FAIL_FAST:
    case RUNTIME_FAILURE: return ABORTED;
    default: return code >> 16 == SYSTEM_ERRORS ? ABORTED : 0;
    }
}

// A negative exit code keeps its last byte, as it does on Linux, and never becomes a success.
int tl_status_of_process(HANDLE process) {
    DWORD code = 0;
    if (WaitForSingleObject(process, 0) != WAIT_OBJECT_0 || !GetExitCodeProcess(process, &code)) return -1;
    if (signal_of(code)) return SIGNALLED | signal_of(code);
    return (int)(code < SIGNALLED ? code : code & LAST_BYTE ? code & LAST_BYTE : LAST_BYTE);
}

void tl_terminate(HANDLE process) {
    TerminateProcess(process, TERMINATED);
}

int tl_exit_code(int status) {
    return status < SIGNALLED ? status : -1;
}

int tl_exit_signal(int status) {
    return status >= SIGNALLED ? status - SIGNALLED : -1;
}

int tl_crash_signal(int status) {
    int number = tl_exit_signal(status);
    return number < 0 || number == SIGINT || number == SIGTERM ? 0 : number;
}

const char *tl_signal_name(int signal_number) {
    switch (signal_number) {
    case SIGINT: return "Ctrl-C";
    case SIGTERM: return "Terminated";
    case MEMORY_FAULT: return "Access violation or stack overflow";
    case ILLEGAL_INSTRUCTION: return "Illegal instruction";
    case ARITHMETIC_FAULT: return "Division by zero";
    default: return "Unhandled exception or fatal error";
    }
}

tl_exit_watch tl_watch_exit(const tl_process *process) {
    HANDLE handle = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, false, (DWORD)process->pid);
    return (tl_exit_watch){.pid = process->pid, .descriptor = tl_descriptor_of(handle), .status = -1};
}

int tl_poll_exit(tl_exit_watch *watch) {
    if (watch->descriptor >= 0) watch->status = tl_status_of_process(tl_handle_of(watch->descriptor));
    return watch->status;
}

void tl_end_exit_watch(tl_exit_watch *watch) {
    if (watch->descriptor >= 0) tl_os_close(watch->descriptor);
    watch->descriptor = -1;
}
