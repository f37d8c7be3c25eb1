#include "recorder/flight/triggers.h"

#include "base/units.h"

enum {
    MILLICORES = 1000,
    // A request's start may come after its end, from another thread. So it is remembered for a while.
    REMEMBERED = 2 * TL_NS_PER_SECOND,
    // A level that hovers at its limit must not fire at each crossing.
    REARM_PERCENT = 90
};

static bool fire(tl_triggers *self, const tl_trigger_rule *rule, int64_t time, int64_t value) {
    TL_EACH(const tl_firing, firing, &self->firings) {
        if (firing->rule == rule) return true;
    }
    return TL_PUSH(self->arena, &self->firings, (tl_firing){rule, time, value});
}

// In thousandths of a core. It is -1 until the samples cover the window.
static int64_t cpu_use(const tl_process_samples *samples, int64_t window) {
    const tl_process_sample *last = &TL_LAST(samples);
    for (size_t i = samples->count - 1; i-- > 0;) {
        const tl_process_sample *first = &samples->items[i];
        int64_t time = last->clock_ns - first->clock_ns;
        int64_t used = last->user_ns + last->system_ns - first->user_ns - first->system_ns;
        if (time >= window) return (int64_t)((double)used * MILLICORES / (double)time);
    }
    return -1;
}

// -1 for a share of a limit that there is not.
static int64_t limit_of(const tl_trigger_rule *rule, const tl_process_sample *sample) {
    if (rule->kind == TL_TRIGGER_CPU) return (int64_t)(rule->share * MILLICORES);
    if (rule->limit) return rule->limit;
    return sample->memory_limit > 0 ? (int64_t)(rule->share * (double)sample->memory_limit) : -1;
}

static bool check_level(tl_triggers *self, size_t index, const tl_process_sample *sample) {
    const tl_trigger_rule *rule = &self->rules->items[index];
    int64_t level =
        rule->kind == TL_TRIGGER_CPU ? cpu_use(&self->samples, rule->window) : sample->resident_bytes;
    int64_t limit = limit_of(rule, sample);
    uint64_t bit = UINT64_C(1) << index;
    if (level < 0 || limit < 0) return true;
    if ((double)level * 100 < (double)limit * REARM_PERCENT) self->exceeded &= ~bit;
    if (level <= limit || self->exceeded & bit) return true;
    self->exceeded |= bit;
    return fire(self, rule, sample->clock_ns, level);
}

static void drop_old_samples(tl_triggers *self) {
    tl_process_samples *samples = &self->samples;
    int64_t longest = 0;
    TL_EACH(const tl_trigger_rule, rule, self->rules) longest = TL_MAX(longest, rule->window);
    size_t old = 0;
    while (old + 1 < samples->count &&
           samples->items[old + 1].clock_ns <= TL_LAST(samples).clock_ns - longest)
        old++;
    samples->count -= old;
    memmove(samples->items, samples->items + old, samples->count * sizeof *samples->items);
}

// Moves the earlier samples up to this one, as if what we did between them had taken no time.
static void skip_disturbance(tl_triggers *self, const tl_process_sample *sample) {
    const tl_process_sample last = TL_LAST(&self->samples);
    TL_EACH(tl_process_sample, earlier, &self->samples) {
        earlier->clock_ns += sample->clock_ns - last.clock_ns;
        earlier->user_ns += sample->user_ns - last.user_ns;
        earlier->system_ns += sample->system_ns - last.system_ns;
    }
}

bool tl_check_levels(tl_triggers *self, const tl_process_sample *sample) {
    if (self->samples.count && TL_LAST(&self->samples).clock_ns < self->disturbances[0].end) {
        skip_disturbance(self, sample);
        return true;
    }
    if (!TL_PUSH(self->arena, &self->samples, *sample)) return false;
    drop_old_samples(self);
    for (size_t i = 0; i < self->rules->count; i++) {
        tl_trigger_kind kind = self->rules->items[i].kind;
        if ((kind == TL_TRIGGER_CPU || kind == TL_TRIGGER_MEMORY) && !check_level(self, i, sample))
            return false;
    }
    return true;
}

void tl_rearm_level(tl_triggers *self, const tl_trigger_rule *rule) {
    self->exceeded &= ~(UINT64_C(1) << (rule - self->rules->items));
}

// A rundown sets off no collection, so a pause during one is the program's own.
static int64_t undisturbed_time(const tl_triggers *self, tl_trigger_kind kind, int64_t start, int64_t end) {
    int64_t length = end - start;
    for (const tl_disturbance *ours = self->disturbances; ours < self->disturbances + TL_KEPT_DISTURBANCES;
         ours++)
        if (ours->is_snapshot || kind != TL_TRIGGER_GC_PAUSE)
            length -= TL_MAX(TL_MIN(end, ours->end) - TL_MAX(start, ours->start), 0);
    return length;
}

// Fires the rules whose limit lies beyond the time that was checked before. Returns the time checked now.
static int64_t check_time(tl_triggers *self, tl_trigger_kind kind, int64_t start, int64_t end,
                          int64_t checked) {
    int64_t length = undisturbed_time(self, kind, start, end);
    TL_EACH(const tl_trigger_rule, rule, self->rules) {
        if (rule->kind == kind && checked <= rule->limit && rule->limit < length)
            fire(self, rule, end, length);
    }
    return TL_MAX(length, checked);
}

static void check_request(tl_triggers *self, tl_watched_request *request, int64_t now) {
    if (!request->start || request->is_settled) return;
    request->reported = check_time(self, TL_TRIGGER_REQUEST, request->start,
                                   request->end ? request->end : now, request->reported);
    request->is_settled = request->end;
}

static void see_request(tl_triggers *self, const tl_sighting *sighting) {
    uint32_t *index = tl_map_at(self->arena, &self->request_by_activity, sighting->key);
    if (index && *index == TL_NONE &&
        TL_PUSH(self->arena, &self->requests, (tl_watched_request){.activity = sighting->key}))
        *index = (uint32_t)self->requests.count - 1;
    if (!index || *index == TL_NONE) return;
    tl_watched_request *request = &self->requests.items[*index];
    *(sighting->kind == TL_SEEN_REQUEST_START ? &request->start : &request->end) = sighting->time;
}

static void see(tl_triggers *self, const tl_sighting *sighting) {
    switch (sighting->kind) {
    case TL_SEEN_THROW: fire(self, &self->rules->items[sighting->key], sighting->time, 0); break;
    case TL_SEEN_PAUSE_START: self->pause_start = sighting->time; break;
    case TL_SEEN_PAUSE_END:
        if (self->pause_start) check_time(self, TL_TRIGGER_GC_PAUSE, self->pause_start, sighting->time, 0);
        self->pause_start = 0;
        break;
    case TL_SEEN_REQUEST_START:
    case TL_SEEN_REQUEST_END: see_request(self, sighting); break;
    }
}

static void forget_ended_requests(tl_triggers *self, int64_t settled) {
    tl_map_release(self->arena, &self->request_by_activity);
    uint32_t kept = 0;
    TL_EACH(const tl_watched_request, request, &self->requests) {
        if (request->end && request->end < settled - REMEMBERED) continue;
        if (tl_map_put(self->arena, &self->request_by_activity, request->activity, kept))
            self->requests.items[kept++] = *request;
    }
    self->requests.count = kept;
    self->last_tidied = settled;
}

// A request that has not ended counts too: it may never do so.
bool tl_check_sightings(tl_triggers *self, int64_t settled) {
    TL_SORT(&self->sightings, tl_compare_i64); // By their first member.
    size_t waiting = 0;
    TL_EACH(const tl_sighting, sighting, &self->sightings) {
        bool needs_order = sighting->kind == TL_SEEN_PAUSE_START || sighting->kind == TL_SEEN_PAUSE_END;
        if (needs_order && sighting->time > settled)
            self->sightings.items[waiting++] = *sighting;
        else
            see(self, sighting);
    }
    self->sightings.count = waiting;
    TL_EACH(tl_watched_request, request, &self->requests) check_request(self, request, settled);
    if (settled - self->last_tidied > REMEMBERED) forget_ended_requests(self, settled);
    return tl_ok(self->arena->diag);
}

bool tl_check_signal(tl_triggers *self, int signal_number, int64_t time) {
    TL_EACH(const tl_trigger_rule, rule, self->rules) {
        if (rule->kind == TL_TRIGGER_SIGNAL && rule->signal_number == signal_number)
            return fire(self, rule, time, 0);
    }
    return true;
}

void tl_excuse_disturbance(tl_triggers *self, tl_disturbance disturbance) {
    memmove(self->disturbances + 1, self->disturbances, sizeof self->disturbances - sizeof disturbance);
    self->disturbances[0] = disturbance;
}

void tl_forget_open_work(tl_triggers *self) {
    tl_map_release(self->arena, &self->request_by_activity);
    self->requests.count = 0;
    self->pause_start = 0;
}
