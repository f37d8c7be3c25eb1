// Adds up the ownership trees of a history by holder and field, and follows each such account from step to
// step.
//
// An object whose type does not multiply is a holder: each of its fields opens an account. Everything else is
// charged to the account above it, so that a collection, its elements and all that they hold count as one.
#pragma once

#include "analyzer/leaks/growth.h"

// One type in one account.
typedef struct {
    uint32_t account, type; // The type is the last summary's.
    uint32_t next;          // In the same account.
    uint32_t path;          // The largest in the last ownership tree.
    tl_amount before, now;
    tl_amount in_streak, in_all; // Gained over the account's streak, and over all steps.
} tl_holding;

typedef struct {
    size_t snapshot;
    int64_t bytes;
    uint32_t previous; // Of the same account.
} tl_account_size;

typedef struct {
    uint32_t first_holding;
    tl_type_growth growth;
    int64_t largest_step; // In its streak.
    tl_amount now;
    uint32_t last_size; // In `sizes`, which has an entry for each change.
} tl_account;

// Only what is still there in the last whole snapshot has an account.
typedef struct {
    TL_ARRAY(tl_account) accounts;
    TL_ARRAY(tl_holding) holdings;
    TL_ARRAY(tl_account_size) sizes;
    // Beside the last ownership tree's paths: the account, and the first path above that is charged to it.
    uint32_t *account_of, *opening_of;
} tl_ledger;

bool tl_keep_ledger(tl_arena *arena, const tl_growth *growth, tl_ledger *ledger);
// Whether the type, which is the last summary's, has ever more objects.
bool tl_is_multiplying(const tl_growth *growth, uint32_t type);
