#include "recorder/os/lock.h"

#include "base/os/file.h"

#include <sys/file.h>

int tl_lock_folder(const char *path) {
    int lock = tl_os_open(path);
    if (lock >= 0) flock(lock, LOCK_EX);
    return lock;
}

void tl_unlock(int lock) {
    if (lock >= 0) tl_os_close(lock);
}
