// Lets several threads ask one store, one at a time.
#pragma once

#include "base/os/thread.h"
#include "model/symbols.h"

typedef struct {
    tl_symbol_finder finder;
    tl_os_monitor *monitor;
} tl_shared_finder;

// Meanwhile the store's diag must be one that none of the threads uses itself.
tl_symbol_finder tl_locking_finder(tl_shared_finder *shared);
