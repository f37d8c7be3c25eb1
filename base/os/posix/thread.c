#include "base/os/thread.h"

#include "base/os/file.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    STACK_SIZE = 1 << 20
};

struct tl_os_thread {
    pthread_t handle;
};

struct tl_os_monitor {
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

static size_t allowed_cores(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return (size_t)CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (size_t)online : 1;
}

// Reads up to two numbers from a file. One that is not there, or is "max", is 0.
static void read_numbers(const char *path, int64_t *first, int64_t *second) {
    char text[64] = "", *rest = NULL;
    int file = tl_os_open(path);
    if (file >= 0) {
        tl_os_read(file, text, sizeof text - 1);
        tl_os_close(file);
    }
    *first = strtoll(text, &rest, 10);
    *second = strtoll(rest, NULL, 10);
}

// A container may see all of its host's cores, and have the time of only one. 0 if there is no such limit.
static size_t cores_of_quota(void) {
    int64_t quota = 0, period = 0, unused = 0;
    read_numbers("/sys/fs/cgroup/cpu.max", &quota, &period);
    if (quota <= 0) read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", &quota, &unused);
    if (quota > 0 && period <= 0) read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_period_us", &period, &unused);
    return quota > 0 && period > 0 ? (size_t)((quota - 1) / period + 1) : 0;
}

size_t tl_os_core_count(void) {
    size_t cores = allowed_cores(), quota = cores_of_quota();
    return quota && quota < cores ? quota : cores;
}

tl_os_thread *tl_os_start_thread(void *(*work)(void *), void *context) {
    tl_os_thread *thread = malloc(sizeof *thread);
    if (!thread) return NULL;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int error = pthread_create(&thread->handle, &attributes, work, context);
    pthread_attr_destroy(&attributes);
    if (!error) return thread;
    free(thread);
    return NULL;
}

void tl_os_join(tl_os_thread *thread) {
    pthread_join(thread->handle, NULL);
    free(thread);
}

tl_os_monitor *tl_os_new_monitor(void) {
    tl_os_monitor *monitor = malloc(sizeof *monitor);
    if (monitor) *monitor = (tl_os_monitor){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    return monitor;
}

void tl_os_free_monitor(tl_os_monitor *monitor) {
    if (!monitor) return;
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->lock);
    free(monitor);
}

void tl_os_lock(tl_os_monitor *monitor) {
    pthread_mutex_lock(&monitor->lock);
}

void tl_os_unlock(tl_os_monitor *monitor) {
    pthread_mutex_unlock(&monitor->lock);
}

void tl_os_wait(tl_os_monitor *monitor) {
    pthread_cond_wait(&monitor->changed, &monitor->lock);
}

void tl_os_wake_all(tl_os_monitor *monitor) {
    pthread_cond_broadcast(&monitor->changed);
}
