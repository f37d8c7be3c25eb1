// There is no kernel's sampler, so none ever starts and the other calls are never made.
#include "recorder/kernel/sampler.h"

tl_sampler *tl_start_sampler(tl_diag *diag, const tl_process *process, const tl_sampler_plan *plan) {
    (void)process, (void)plan;
    tl_fail(diag, TL_ERROR_USAGE, "only Linux has one.");
    return NULL;
}

bool tl_sampler_sees_waits(const tl_sampler *sampler) {
    (void)sampler;
    return false;
}

tl_sampler_progress tl_sampler_peek(tl_sampler *sampler) {
    (void)sampler;
    return (tl_sampler_progress){.failed = true};
}

void tl_cut_samples(tl_sampler *sampler, uint64_t segment, int64_t start) {
    (void)sampler, (void)segment, (void)start;
}

bool tl_stop_sampler(tl_diag *diag, tl_sampler *sampler, tl_sampler_progress *progress) {
    (void)diag, (void)sampler, (void)progress;
    return false;
}
