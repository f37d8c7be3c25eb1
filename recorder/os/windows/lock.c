// A lock is a named event, which exists for as long as the one who made it keeps it open.
#include "recorder/os/lock.h"

#include "base/os/file.h"
#include "base/os/windows/win32.h"
#include "recorder/process/process.h"

#include <inttypes.h>

enum {
    RETRY_MS = 5
};

static bool try_lock(const char *kind, uint64_t first, uint64_t second, int *lock) {
    char name[MAX_PATH];
    snprintf(name, sizeof name, "Global\\tracelift-%s-%" PRIx64 "-%" PRIx64, kind, first, second);
    HANDLE event = CreateEventA(NULL, true, false, name);
    bool is_taken = GetLastError() == (event ? ERROR_ALREADY_EXISTS : ERROR_ACCESS_DENIED);
    if (event && is_taken) CloseHandle(event);
    *lock = is_taken ? -1 : tl_descriptor_of(event);
    return !is_taken;
}

bool tl_try_lock_process(const tl_process *process, tl_lock_kind kind, int *descriptor) {
    return try_lock(kind == TL_LOCK_CPU ? "cpu" : "heap", (uint64_t)process->pid, process->start_ticks,
                    descriptor);
}

int tl_lock_folder(const char *path) {
    tl_file_info folder = tl_os_path_info(path);
    int lock = -1;
    while (!try_lock("folder", folder.volume, folder.id, &lock)) Sleep(RETRY_MS);
    return lock;
}

void tl_unlock(int lock) {
    if (lock >= 0) tl_os_close(lock);
}
