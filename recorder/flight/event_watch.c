#include "recorder/flight/event_watch.h"

#include "base/os/strings.h"
#include "base/os/time.h"
#include "base/text.h"
#include "dotnet/activities.h"
#include "dotnet/events.h"
#include "dotnet/request_events.h"

enum {
    MOST_SIGHTINGS = 1 << 20 // Nobody takes them while a heap snapshot lasts.
};

static int64_t time_of(const tl_event_watch *watch, const tl_event *event) {
    return watch->capture->start_clock_ns + event->time;
}

static bool add_sighting(tl_event_watch *watch, const tl_event *event, tl_sighting_kind kind, uint64_t key) {
    tl_os_lock(watch->lock);
    if (watch->sightings.count < MOST_SIGHTINGS)
        (void)TL_PUSH(&watch->arena, &watch->sightings, (tl_sighting){time_of(watch, event), kind, key});
    tl_os_unlock(watch->lock);
    return true;
}

// "TimeoutException" names System.TimeoutException, but not RegexMatchTimeoutException.
static bool names_type(const char *name, const char *type) {
    size_t length = strlen(name), whole = strlen(type);
    if (length > whole || tl_compare_any_case(type + whole - length, name) != 0) return false;
    return length == whole || strchr(".+", type[whole - length - 1]);
}

static bool on_throw(void *context, const tl_event *event) {
    tl_event_watch *watch = context;
    const tl_trigger_rules *rules = watch->rules;
    char type[TL_MESSAGE_SIZE], *end = type;
    tl_cursor cursor = tl_payload(event);
    for (uint16_t unit; (unit = tl_read_u16(&cursor)) && end + sizeof(uint32_t) < type + sizeof type;)
        end += tl_utf8_put(end, unit);
    *end = '\0';
    for (size_t i = 0; i < rules->count; i++) {
        const tl_trigger_rule *rule = &rules->items[i];
        if (rule->kind == TL_TRIGGER_EXCEPTION && (!rule->type || names_type(rule->type, type)))
            add_sighting(watch, event, TL_SEEN_THROW, i);
    }
    return true;
}

static bool on_suspension(void *context, const tl_event *event) {
    tl_event_watch *watch = context;
    tl_cursor cursor = tl_payload(event);
    uint32_t reason = tl_read_u32(&cursor);
    if (reason != TL_SUSPEND_FOR_GC && reason != TL_SUSPEND_FOR_GC_PREPARATION) {
        watch->other_suspender = event->thread_id;
        return true;
    }
    if (watch->other_suspender == event->thread_id) watch->other_suspender = 0;
    return add_sighting(watch, event, TL_SEEN_PAUSE_START, 0);
}

static bool on_restart(void *context, const tl_event *event) {
    tl_event_watch *watch = context;
    return event->thread_id == watch->other_suspender || add_sighting(watch, event, TL_SEEN_PAUSE_END, 0);
}

static bool on_request(void *context, const tl_event *event) {
    tl_activity_path path = tl_activity_path_of(event->activity);
    bool starts = event->type->id == TL_HOSTING_EVENT_REQUEST_START;
    return !tl_activity_key(&path) ||
           add_sighting(context, event, starts ? TL_SEEN_REQUEST_START : TL_SEEN_REQUEST_END,
                        tl_activity_key(&path));
}

static bool on_code(void *context, const tl_event *event) {
    (void)event;
    tl_event_watch *watch = context;
    if (!watch->first_new_code) watch->first_new_code = tl_os_monotonic_ns();
    return true;
}

static tl_event_handler select_runtime_handler(const tl_event_watch *watch, uint32_t id) {
    switch (id) {
    case TL_EVENT_MODULE_LOAD:
    case TL_EVENT_METHOD_LOAD:
    case TL_EVENT_METHOD_LOAD_VERBOSE:
    case TL_EVENT_PRECOMPILED_ENTRY: return on_code;
    case TL_EVENT_EXCEPTION_THROWN:
        return tl_has_trigger(watch->rules, TL_TRIGGER_EXCEPTION) ? on_throw : NULL;
    case TL_EVENT_GC_SUSPEND_BEGIN:
        return tl_has_trigger(watch->rules, TL_TRIGGER_GC_PAUSE) ? on_suspension : NULL;
    case TL_EVENT_GC_RESTART_END:
        return tl_has_trigger(watch->rules, TL_TRIGGER_GC_PAUSE) ? on_restart : NULL;
    default: return NULL;
    }
}

static tl_event_handler handler_of(const tl_event_watch *watch, const tl_event_type *type) {
    if (type->provider == TL_PROVIDER_RUNTIME) return select_runtime_handler(watch, type->id);
    bool is_request =
        (type->id == TL_HOSTING_EVENT_REQUEST_START || type->id == TL_HOSTING_EVENT_REQUEST_STOP) &&
        strcmp(type->provider_name, TL_HOSTING_PROVIDER) == 0;
    return is_request && tl_has_trigger(watch->rules, TL_TRIGGER_REQUEST) ? on_request : NULL;
}

static bool on_event(void *context, const tl_event *event) {
    tl_event_watch *watch = context;
    const tl_event_type *type = event->type;
    if (event->sequence_number == 1)
        watch->new_senders[tl_leaking_kind_of(type->provider == TL_PROVIDER_RUNTIME ? type->keywords : 0)]++;
    tl_event_handler handler = handler_of(watch, type);
    return !handler || handler(watch, event);
}

static tl_event_handler select_handler(void *context, const tl_event_type *type) {
    (void)context;
    (void)type;
    return on_event;
}

static void on_start(void *context, const tl_capture *capture) {
    ((tl_event_watch *)context)->capture = capture;
}

tl_event_consumer tl_watching_consumer(tl_event_watch *watch) {
    return (tl_event_consumer){watch, select_handler, .on_start = on_start};
}

bool tl_begin_event_watch(tl_diag *diag, const tl_trigger_rules *rules, tl_event_watch *watch) {
    watch->rules = rules;
    watch->arena = tl_arena_new(&watch->diag);
    return (watch->lock = tl_os_new_monitor()) || tl_out_of_memory(diag);
}

bool tl_take_sightings(tl_arena *arena, tl_event_watch *watch, tl_sightings *sightings) {
    tl_os_lock(watch->lock);
    TL_EACH(const tl_sighting, sighting, &watch->sightings) (void)TL_PUSH(arena, sightings, *sighting);
    watch->sightings.count = 0;
    tl_os_unlock(watch->lock);
    return tl_ok(arena->diag);
}

void tl_end_event_watch(tl_event_watch *watch) {
    tl_os_free_monitor(watch->lock);
    tl_arena_free(&watch->arena);
    tl_diag_free(&watch->diag);
}
