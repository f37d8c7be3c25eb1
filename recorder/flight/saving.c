// Looks for rules that are met, and saves the span around them.
#include "recorder/flight/state.h"

enum {
    PROBE_EVERY = 200 * TL_NS_PER_MS,
    // Longer than a delivery takes, since a late one must not make a request look unfinished.
    SETTLING_TIME = 500 * TL_NS_PER_MS
};

static void report(const tl_recorder *recorder, tl_save_news news, const tl_firing *firing,
                   const char *folder) {
    const tl_record_observer *observer = &recorder->options->observer;
    if (observer->on_save) observer->on_save(observer->context, news, firing, folder);
}

static void close_span(tl_recorder *recorder) {
    tl_saving *saving = &recorder->flight->saving;
    if (tl_ok(&saving->diag)) {
        recorder->status->saves++;
        report(recorder, TL_SAVE_FINISHED, &saving->span.firing, saving->span.folder);
    } else {
        TL_WARN(recorder->arena->diag, span_not_saved, saving->diag.message);
    }
    tl_arena_free(&saving->span.arena);
    tl_diag_free(&saving->diag);
    saving->diag = (tl_diag){0};
    saving->span.folder = NULL;
    saving->first_left_out = 0;
}

static bool is_under_cap(tl_recorder *recorder, const tl_firing *firing) {
    tl_flight *flight = recorder->flight;
    bool had_reached_cap = flight->saving.has_reached_cap;
    flight->saving.has_reached_cap =
        tl_count_saved_spans(recorder->arena->diag, flight->saves_folder) >= flight->options->most_saves;
    if (flight->saving.has_reached_cap && (!had_reached_cap || firing->rule->kind == TL_TRIGGER_SIGNAL))
        report(recorder, TL_SAVE_OVER_CAP, firing, flight->saves_folder);
    return !flight->saving.has_reached_cap;
}

// A firing during another's save is in that span too. False if the cool-down or the cap turned it away.
static bool answer(tl_recorder *recorder, const tl_firing *firing) {
    tl_flight *flight = recorder->flight;
    tl_saving *saving = &flight->saving;
    int64_t *last_saved = &saving->last_saved[firing->rule - flight->options->rules.items];
    if (*last_saved && firing->time - *last_saved < flight->options->cooldown) {
        if (firing->rule->kind == TL_TRIGGER_SIGNAL) report(recorder, TL_SAVE_COOLING_DOWN, firing, NULL);
        return false;
    }
    if (saving->first_left_out) return false;
    if (!saving->span.folder && !is_under_cap(recorder, firing)) return false;
    *last_saved = firing->time;
    if (saving->span.folder) return true;
    if (!tl_begin_saved_span(&saving->diag, &recorder->recording, flight->saves_folder, *firing,
                             &saving->span)) {
        close_span(recorder);
        return true;
    }
    report(recorder, TL_SAVE_BEGUN, firing, saving->span.folder);
    if (flight->options->saves_heap && !recorder->status->stop) tl_add_extra_snapshot(recorder);
    return true;
}

static void probe_process(tl_recorder *recorder, int64_t now) {
    tl_flight *flight = recorder->flight;
    tl_arena scratch = tl_arena_new(recorder->arena->diag);
    tl_process_sample sample;
    bool is_taken = tl_probe_process(&flight->probe, &scratch, &sample);
    tl_arena_free(&scratch);
    if (!is_taken) return;
    TL_EACH(const tl_trigger_rule, rule, &flight->options->rules) {
        if (!flight->next_probe && rule->kind == TL_TRIGGER_MEMORY && !rule->limit && sample.memory_limit < 0)
            report(recorder, TL_SAVE_LACKS_LIMIT, &(tl_firing){.rule = rule}, NULL);
    }
    flight->next_probe = now + PROBE_EVERY;
    tl_check_levels(&flight->triggers, &sample);
}

static void answer_firings(tl_recorder *recorder, int64_t settled) {
    tl_flight *flight = recorder->flight;
    tl_triggers *triggers = &flight->triggers;
    if (!tl_take_sightings(recorder->arena, &flight->watch, &triggers->sightings)) return;
    if (flight->lost_events_seen != recorder->status->lost_events) tl_forget_open_work(triggers);
    flight->lost_events_seen = recorder->status->lost_events;
    // One that comes while a span is being closed waits for that.
    if (!tl_check_sightings(triggers, settled) || flight->saving.first_left_out) return;
    TL_EACH(const tl_firing, firing, &triggers->firings) {
        if (!answer(recorder, firing)) tl_rearm_level(triggers, firing->rule);
    }
    triggers->firings.count = 0;
}

// The span ends with a segment, so that none of its files goes on growing.
static void continue_saving(tl_recorder *recorder, int64_t now) {
    tl_flight *flight = recorder->flight;
    tl_saving *saving = &flight->saving;
    if (!saving->span.folder || now < saving->span.firing.time + flight->options->after ||
        !tl_is_cut_done(recorder))
        return;
    if (!saving->first_left_out) {
        if (tl_begin_segment(recorder, now)) saving->first_left_out = TL_LAST(&flight->segments).number;
        return;
    }
    if (tl_update_saved_span(&saving->span, &recorder->recording, saving->first_left_out))
        tl_seal_saved_span(&saving->span, flight->segments.items[0].start, TL_LAST(&flight->segments).start);
    close_span(recorder);
}

// Events count as settled by the time of the look before, in case we have been stopped since.
void tl_check_triggers(tl_recorder *recorder, int64_t now) {
    tl_flight *flight = recorder->flight;
    if (!flight->options->rules.count) return;
    if (now >= flight->next_probe) probe_process(recorder, now);
    answer_firings(recorder, flight->last_look - SETTLING_TIME);
    flight->last_look = now;
    continue_saving(recorder, tl_os_monotonic_ns());
}

// What was met in the program's last moments counts too.
void tl_finish_saving(tl_recorder *recorder) {
    tl_saving *saving = &recorder->flight->saving;
    saving->first_left_out = 0;
    if (recorder->start && tl_ok(recorder->arena->diag))
        answer_firings(recorder, recorder->start + recorder->status->elapsed);
    if (!saving->span.folder) return;
    tl_update_saved_span(&saving->span, &recorder->recording, UINT64_MAX);
    close_span(recorder);
}
