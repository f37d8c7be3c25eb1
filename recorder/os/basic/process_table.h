// What Windows and macOS each tell about processes, besides the calls of procfs.h that they implement.
#pragma once

#include "recorder/process/process.h"

typedef struct {
    int pid, parent;
} tl_process_link;

typedef TL_ARRAY(tl_process_link) tl_process_links;

// Every process. False with errno set.
bool tl_list_process_links(tl_arena *arena, tl_process_links *links);
// Where the process's diagnostics server listens; NULL if it has none. Nothing connects to it.
const char *tl_find_diagnostics_address(tl_arena *arena, int pid, const tl_proc_stat *stat);

typedef struct {
    int64_t resident;
    int64_t private_total; // In RAM or paged out.
} tl_process_size;

bool tl_read_process_size(int pid, tl_process_size *size);
// What the machine can give without paging.
int64_t tl_available_memory(void);
