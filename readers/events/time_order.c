#include "readers/events/time_order.h"

enum {
    // A runtime writes a sequence point about every 10 MB. This bounds the memory for a stream that has none.
    MOST_HELD_BYTES = 512 << 20
};

bool tl_hold_event(tl_time_order *order, const tl_event *event) {
    tl_byte_array *payloads = &order->payloads;
    tl_held_event held = {*event, payloads->count, order->held.count};
    if (!TL_RESERVE(order->arena, payloads, (size_t)event->size + TL_GUID_SIZE) ||
        !TL_PUSH(order->arena, &order->held, held))
        return false;
    memcpy(payloads->items + payloads->count, event->payload, event->size);
    payloads->count += event->size;
    if (event->activity) {
        memcpy(payloads->items + payloads->count, event->activity, TL_GUID_SIZE);
        payloads->count += TL_GUID_SIZE;
    }
    return payloads->count + order->held.count * sizeof held < MOST_HELD_BYTES || tl_release_events(order);
}

static int compare_held(const void *left, const void *right) {
    const tl_held_event *a = left, *b = right;
    return a->event.time != b->event.time ? TL_COMPARE(a->event.time, b->event.time)
                                          : TL_COMPARE(a->position, b->position);
}

bool tl_release_events(tl_time_order *order) {
    bool more = true;
    TL_SORT(&order->held, compare_held);
    TL_EACH(tl_held_event, held, &order->held) {
        held->event.payload = order->payloads.items + held->payload_offset;
        if (held->event.activity) held->event.activity = held->event.payload + held->event.size;
        if (!(more = order->deliver(order->context, &held->event))) break;
    }
    order->held.count = order->payloads.count = 0;
    return more;
}
