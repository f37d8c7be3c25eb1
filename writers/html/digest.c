#include "writers/html/digest.h"

#include "base/units.h"
#include "writers/html/flame_tree.h"

// With fewer samples than this in a bucket, bars would differ just because of where the samples fall.
enum {
    LEAST_PERIODS_PER_BUCKET = 8
};

typedef struct {
    uint32_t nodes, threads, buckets;
} detail;

static const detail details[] = {
    {30000, 512, 240}, {20000, 256, 120}, {10000, 256, 60}, {10000, 32, 60},
    {4000, 8, 60},     {2000, 0, 60},     {500, 0, 24},     {100, 0, 8},
};

typedef struct {
    uint32_t thread;
    int64_t weight;
} thread_weight;

typedef struct {
    const tl_profile *profile;
    int64_t from, to;
    tl_flame_stacks stacks;
    thread_weight *threads; // The heaviest first.
    uint32_t *thread_ranks;
    size_t busy_threads;
} digester;

static int heaviest_thread_first(const void *a, const void *b) {
    const thread_weight *left = a, *right = b;
    if (left->weight != right->weight) return TL_COMPARE(right->weight, left->weight);
    return TL_COMPARE(left->thread, right->thread);
}

static bool rank_threads(tl_arena *arena, digester *self) {
    const tl_profile *profile = self->profile;
    size_t count = profile->threads.count;
    self->threads = TL_NEW(arena, thread_weight, count);
    self->thread_ranks = TL_NEW(arena, uint32_t, count);
    if (!self->threads || !self->thread_ranks) return false;
    for (uint32_t i = 0; i < count; i++) self->threads[i].thread = i;
    TL_EACH_SAMPLE(sample, profile)
    self->threads[tl_sample_thread(profile, sample)].weight += tl_sample_weight(profile, sample);
    tl_sort(self->threads, count, sizeof *self->threads, heaviest_thread_first);
    for (uint32_t i = 0; i < count; i++) {
        self->thread_ranks[self->threads[i].thread] = i;
        self->busy_threads += self->threads[i].weight > 0;
    }
    return true;
}

// Buckets are 1, 2 or 5 times a power of ten long, so that their edges can be typed after --from and --to.
static void choose_buckets(const digester *self, uint32_t most, tl_digest *digest) {
    int64_t least = TL_MAX((self->to - self->from) / most, TL_NS_PER_MS), power = TL_NS_PER_MS;
    if (self->profile->has_ticks)
        least = TL_MAX(least, TL_MIN(self->profile->period, TL_NS_PER_SECOND) * LEAST_PERIODS_PER_BUCKET);
    while (power * 5 < least) power *= 10;
    digest->step = power * (power >= least ? 1 : power * 2 >= least ? 2 : 5);
    digest->start = self->from / digest->step * digest->step;
    digest->bucket_count = (uint32_t)TL_MAX(1, (self->to - digest->start + digest->step - 1) / digest->step);
}

// Per bucket, the first moment after it.
static uint32_t *find_bucket_ends(tl_arena *arena, const tl_profile *profile, const tl_digest *digest) {
    uint32_t *ends = TL_NEW(arena, uint32_t, digest->bucket_count);
    if (!ends) return NULL;
    for (uint32_t i = 0; i < digest->bucket_count; i++) {
        int64_t last = i + 1 < digest->bucket_count ? digest->start + (i + 1) * digest->step - 1 : INT64_MAX;
        ends[i] = (uint32_t)tl_count_up_to(profile->times.items, profile->times.count, last);
    }
    return ends;
}

static uint64_t cell_key(const tl_digest_cell *cell) {
    return tl_pair(cell->bucket << 16 | cell->thread, cell->node);
}

static int by_cell_key(const void *a, const void *b) {
    return TL_COMPARE(cell_key(a), cell_key(b));
}

static bool add_weight(tl_arena *arena, tl_digest *digest, tl_map *indices, tl_digest_cell cell) {
    uint32_t *index = tl_map_at(arena, indices, cell_key(&cell));
    if (!index) return false;
    if (*index != TL_NONE) {
        digest->cells.items[*index].weight += cell.weight;
        return true;
    }
    *index = (uint32_t)digest->cells.count;
    return TL_PUSH(arena, &digest->cells, cell);
}

// Stops early once there are more than `most_cells`.
static bool fill_cells(tl_arena *arena, const digester *self, size_t most_cells, tl_digest *digest) {
    const tl_profile *profile = self->profile;
    const uint32_t *ends = find_bucket_ends(arena, profile, digest);
    if (!ends) return false;
    tl_map indices = {0};
    uint32_t first_bucket = 0;
    TL_EACH_SAMPLE(sample, profile) {
        while (ends[first_bucket] <= sample->first) first_bucket++;
        tl_digest_cell cell = {
            first_bucket,
            TL_MIN(self->thread_ranks[tl_sample_thread(profile, sample)], (uint32_t)digest->threads.count),
            digest->tree.stack_nodes[sample->stack], 0};
        for (uint32_t at = sample->first, end = sample->first + sample->count; at < end; cell.bucket++) {
            uint32_t count = TL_MIN(end, ends[cell.bucket]) - at;
            cell.weight = count ? tl_moments_weight(profile, at, count) : 0;
            at += count;
            if (cell.weight > 0 && !add_weight(arena, digest, &indices, cell)) return false;
        }
        if (digest->cells.count > most_cells) return true;
    }
    TL_SORT(&digest->cells, by_cell_key);
    return true;
}

static bool digest_with(tl_arena *arena, const digester *self, detail level, size_t most_cells,
                        tl_digest *digest) {
    *digest = (tl_digest){0};
    choose_buckets(self, level.buckets, digest);
    size_t kept = self->busy_threads <= level.threads + 1 ? self->busy_threads : level.threads;
    digest->merged_threads = self->busy_threads - kept;
    for (size_t i = 0; i < kept; i++)
        if (!TL_PUSH(arena, &digest->threads, self->threads[i].thread)) return false;
    return tl_page_tree_of(arena, &self->stacks, level.nodes, &digest->tree) &&
           fill_cells(arena, self, most_cells, digest);
}

bool tl_digest_profile(tl_arena *arena, const tl_profile *profile, int64_t from, int64_t to,
                       size_t most_cells, tl_digest *digest) {
    const int64_t latest = INT64_MAX / 16;
    digester self = {.profile = profile, .from = TL_MIN(TL_MAX(from, 0), latest)};
    self.to = TL_MIN(TL_MAX(to, self.from), latest);
    const int64_t *weights = tl_flame_weights(arena, profile);
    if (!weights || !tl_sort_flame_stacks(arena, profile, weights, &self.stacks) ||
        !rank_threads(arena, &self))
        return false;
    for (size_t i = 0;; i++) {
        size_t limit = i + 1 < TL_COUNT_OF(details) ? most_cells : SIZE_MAX;
        if (!digest_with(arena, &self, details[i], limit, digest)) return false;
        if (digest->cells.count <= limit) return true;
        TL_RELEASE(arena, &digest->cells);
    }
}
