// Samples a process with the kernel's CPU clock. A thread of its own unwinds each sample and stores it, as
// addresses: the copy of the stack that unwinding needs never leaves memory.
#pragma once

#include "recorder/process/process.h"

typedef struct tl_sampler tl_sampler;

enum {
    TL_USUAL_SAMPLE_RATE = 1000,
    TL_HIGHEST_SAMPLE_RATE = 10000
};

typedef struct {
    uint64_t lost_samples;
    bool failed;      // They can no longer be stored. Stopping says why.
    uint64_t segment; // The one being written.
} tl_sampler_progress;

typedef struct {
    const char *path;
    unsigned rate; // Samples per second that a thread runs.
    tl_string_array symbol_folders;
    bool is_launched; // It waits for us, before its runtime begins.
    unsigned
        early_senders; // The runtime has not begun, and will first start this many threads to send events.
    bool keeps_rate;   // Even if that slows a program which switches threads very often.
    bool is_segmented; // The path is then a folder, which gets segments from number 1 on.
} tl_sampler_plan;

// NULL on failure, and then there is no file. The message continues a sentence, with why and what would help.
tl_sampler *tl_start_sampler(tl_diag *diag, const tl_process *process, const tl_sampler_plan *plan);
// If not, only the runtime's events can say where a thread waits.
bool tl_sampler_sees_waits(const tl_sampler *sampler);
tl_sampler_progress tl_sampler_peek(tl_sampler *sampler);
// Has it go on in that segment, within a tenth of a second. Wait for that before the next cut.
void tl_cut_samples(tl_sampler *sampler, uint64_t segment, int64_t start);
// Completes the file and frees the sampler.
bool tl_stop_sampler(tl_diag *diag, tl_sampler *sampler, tl_sampler_progress *progress);
