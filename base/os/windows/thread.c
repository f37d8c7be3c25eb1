#include "base/os/thread.h"

#include "base/os/windows/win32.h"

#include <process.h>
#include <stdlib.h>

enum {
    STACK_SIZE = 1 << 20
};

struct tl_os_thread {
    HANDLE handle;
    void *(*work)(void *);
    void *context;
};

struct tl_os_monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE changed;
};

size_t tl_os_core_count(void) {
    DWORD_PTR allowed = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &(DWORD_PTR){0});
    return allowed ? (size_t)__builtin_popcountll(allowed) : 1;
}

static unsigned __stdcall run_thread(void *context) {
    tl_os_thread *thread = context;
    thread->work(thread->context);
    return 0;
}

tl_os_thread *tl_os_start_thread(void *(*work)(void *), void *context) {
    tl_os_thread *thread = malloc(sizeof *thread);
    if (!thread) return NULL;
    *thread = (tl_os_thread){NULL, work, context};
    thread->handle =
        (HANDLE)_beginthreadex(NULL, STACK_SIZE, run_thread, thread, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (thread->handle) return thread;
    free(thread);
    return NULL;
}

void tl_os_join(tl_os_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    free(thread);
}

tl_os_monitor *tl_os_new_monitor(void) {
    tl_os_monitor *monitor = malloc(sizeof *monitor);
    if (monitor) *monitor = (tl_os_monitor){SRWLOCK_INIT, CONDITION_VARIABLE_INIT};
    return monitor;
}

void tl_os_free_monitor(tl_os_monitor *monitor) {
    free(monitor);
}

void tl_os_lock(tl_os_monitor *monitor) {
    AcquireSRWLockExclusive(&monitor->lock);
}

void tl_os_unlock(tl_os_monitor *monitor) {
    ReleaseSRWLockExclusive(&monitor->lock);
}

void tl_os_wait(tl_os_monitor *monitor) {
    SleepConditionVariableSRW(&monitor->changed, &monitor->lock, INFINITE, 0);
}

void tl_os_wake_all(tl_os_monitor *monitor) {
    WakeAllConditionVariable(&monitor->changed);
}
