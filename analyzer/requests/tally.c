#include "analyzer/requests/tally.h"

#include "base/saturate.h"

enum {
    MOST_STEPS = 200,
    NOTABLE_DIFFERENCE_DIVISOR = 20 // Of the slow requests' time.
};

static void add_time(int64_t *sum, int64_t time) {
    *sum = tl_add_saturating(*sum, time);
}

static bool add_to_row(tl_tally *tally, tl_part_kind kind, uint32_t site, int64_t time) {
    uint32_t row = tl_map_get(&tally->row_by_key, tl_pair(kind, site));
    if (row == TL_NONE)
        return tl_map_put(tally->arena, &tally->row_by_key, tl_pair(kind, site),
                          (uint32_t)tally->rows.count) &&
               TL_PUSH(tally->arena, &tally->rows, (tl_tally_row){kind, site, time});
    add_time(&tally->rows.items[row].time, time);
    return true;
}

static bool add_piece(void *context, tl_divider *divider, const tl_piece *piece) {
    tl_tally *tally = context;
    int64_t time = piece->end - piece->start;
    bool is_running = piece->kind == TL_PART_CPU;
    if (!is_running && (piece->kind != TL_PART_OTHER || !piece->thread_id))
        return add_to_row(tally, piece->kind, piece->site, time);
    add_time(is_running ? &tally->running : &tally->unexplained, time);
    for (const tl_lane_span *sample = NULL; (sample = tl_sample_in_piece(divider, piece, sample));) {
        if (!add_to_row(tally, TL_PART_CPU, sample->value, sample->kind)) return false;
        add_time(&tally->sampled, sample->kind);
        if (!is_running) add_time(&tally->unexplained_sampled, sample->kind);
    }
    return true;
}

bool tl_tally_request(tl_tally *tally, tl_divider *divider, const tl_request *request) {
    tally->requests++;
    return tl_divide_request(divider, request, add_piece, tally);
}

// Samples tell where the CPU time went, and switches, where there are any, how much it was.
bool tl_finish_tally(tl_tally *tally) {
    int64_t estimated = TL_MIN(tally->unexplained, tally->unexplained_sampled);
    int64_t cpu = tl_add_saturating(tally->running, estimated);
    if (!add_to_row(tally, TL_PART_OTHER, TL_NONE, tally->unexplained - estimated) ||
        (!tally->sampled && !add_to_row(tally, TL_PART_CPU, TL_NONE, cpu)))
        return false;
    TL_EACH(tl_tally_row, row, &tally->rows) {
        if (row->kind == TL_PART_CPU && tally->sampled)
            row->time =
                (int64_t)((double)TL_MIN(cpu, INT64_MAX / 2) * ((double)row->time / (double)tally->sampled));
        row->time /= (int64_t)TL_MAX(tally->requests, 1);
    }
    return true;
}

int64_t tl_tallied_time(const tl_tally *tally, tl_part_kind kind, uint32_t site) {
    uint32_t row = tl_map_get(&tally->row_by_key, tl_pair(kind, site));
    return row == TL_NONE ? 0 : tally->rows.items[row].time;
}

tl_request_site tl_describe_site(const tl_profile *profile, uint32_t site) {
    if (site == TL_NONE) return (tl_request_site){0};
    const tl_function *function = tl_function_of(profile, site);
    const tl_frame *frame = &profile->frames.items[site];
    return (tl_request_site){function->name, function->display, frame->file, frame->line,
                             function->category == TL_CATEGORY_OWN};
}

static int compare_parts(const void *left, const void *right) {
    const tl_request_part *a = left, *b = right;
    if (a->time - a->usual != b->time - b->usual) return TL_COMPARE(b->time - b->usual, a->time - a->usual);
    if (a->kind != b->kind) return TL_COMPARE(a->kind, b->kind);
    if (a->site.line != b->site.line) return TL_COMPARE(a->site.line, b->site.line);
    return strcmp(a->site.function ? a->site.function : "", b->site.function ? b->site.function : "");
}

// `usual` may be NULL.
static bool list_rows(tl_arena *arena, const tl_profile *profile, const tl_tally *tally,
                      const tl_tally *usual, int64_t least, tl_request_part_array *parts) {
    TL_EACH(const tl_tally_row, row, &tally->rows) {
        tl_request_part part = {row->kind, tl_describe_site(profile, row->site), row->time,
                                .usual = usual ? tl_tallied_time(usual, row->kind, row->site) : 0};
        if (part.time - part.usual > least && !TL_PUSH(arena, parts, part)) return false;
    }
    TL_SORT(parts, compare_parts);
    return true;
}

bool tl_list_parts(tl_arena *arena, const tl_profile *profile, const tl_tally *tally,
                   tl_request_part_array *parts) {
    return list_rows(arena, profile, tally, NULL, 0, parts);
}

bool tl_list_differences(tl_arena *arena, const tl_profile *profile, const tl_tally *slow,
                         const tl_tally *usual, tl_request_part_array *parts) {
    int64_t total = 0;
    TL_EACH(const tl_tally_row, row, &slow->rows) {
        add_time(&total, row->time);
    }
    return list_rows(arena, profile, slow, usual, total / NOTABLE_DIFFERENCE_DIVISOR, parts);
}

typedef struct {
    tl_arena *arena;
    const tl_request *request;
    tl_request_part_array *steps;
    uint32_t last_site;
} step_list;

static bool add_step(step_list *list, const tl_profile *profile, tl_piece piece) {
    int64_t time = piece.end - piece.start;
    tl_request_part *last = list->steps->count ? &TL_LAST(list->steps) : NULL;
    bool is_tiny = time <= (list->request->end - list->request->start) / MOST_STEPS;
    bool continues = last && last->kind == piece.kind && list->last_site == piece.site;
    if (last && (is_tiny || continues)) {
        last->time += time;
        return true;
    }
    list->last_site = piece.site;
    return TL_PUSH(list->arena, list->steps,
                   (tl_request_part){piece.kind, tl_describe_site(profile, piece.site), time,
                                     .start = piece.start - list->request->start});
}

static bool add_steps_of_piece(void *context, tl_divider *divider, const tl_piece *piece) {
    tl_piece cpu = {TL_PART_CPU, TL_NONE, piece->thread_id, piece->start, piece->start}, rest = *piece;
    for (const tl_lane_span *sample = NULL; (sample = tl_sample_in_piece(divider, piece, sample));) {
        if (sample->start <= (piece->start + piece->end) / 2 || cpu.site == TL_NONE) cpu.site = sample->value;
        cpu.end = piece->kind == TL_PART_CPU ? piece->end : TL_MIN(cpu.end + sample->kind, piece->end);
    }
    rest.start = cpu.end;
    const tl_profile *profile = divider->awaits.events.profile;
    return (cpu.start == cpu.end || add_step(context, profile, cpu)) &&
           (rest.start == rest.end || add_step(context, profile, rest));
}

bool tl_list_steps(tl_arena *arena, tl_divider *divider, const tl_request *request,
                   tl_request_part_array *steps) {
    return tl_divide_request(divider, request, add_steps_of_piece,
                             &(step_list){arena, request, steps, TL_NONE});
}
