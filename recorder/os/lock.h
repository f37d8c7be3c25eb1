// Locks between recorders. They leave no file behind, and end when their holder dies.
#pragma once

// Waits for its turn. Returns -1 where the folder cannot be locked, which is no error.
int tl_lock_folder(const char *path);
// Also for tl_try_lock_process(). `lock` may be -1.
void tl_unlock(int lock);
