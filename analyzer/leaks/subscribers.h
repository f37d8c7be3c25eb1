// Who listens to an event that leaks.
#pragma once

#include "analyzer/leaks/accounts.h"

// Fills the leak's `subscribers`, if the account is an event's.
bool tl_list_subscribers(tl_arena *arena, const tl_heap_summary *last, const tl_ledger *ledger,
                         uint32_t account, tl_leak *leak);
