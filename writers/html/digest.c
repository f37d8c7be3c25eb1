#include "writers/html/digest.h"

#include "base/bits.h"
#include "base/key_sort.h"
#include "base/units.h"
#include "writers/html/flame_tree.h"

// With fewer samples than this in a bucket, bars would differ just because of where the samples fall.
enum {
    LEAST_PERIODS_PER_BUCKET = 8
};

enum {
    SKETCH_LOG = 22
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
    uint32_t *leaves; // By stack, its innermost function.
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

static uint64_t cell_key(const void *item) {
    const tl_digest_cell *cell = item;
    return tl_pair(cell->bucket << 16 | cell->thread, cell->node);
}

// Takes the cells of the samples one by one, and keeps either them or only a bit for the hash of each.
typedef struct {
    tl_arena *arena;
    tl_digest *digest;
    const uint32_t *stack_nodes;
    uint64_t *sketch; // NULL if they are kept.
    tl_map indices;
    size_t count;
} cell_sink;

static void add_to_sketch(cell_sink *sink, const tl_digest_cell *cell) {
    uint64_t key = cell_key(cell) * 0x9e3779b97f4a7c15U;
    uint32_t bit = (uint32_t)((key ^ key >> 32) * 0x9e3779b97f4a7c15U >> (64 - SKETCH_LOG));
    sink->count += !tl_has_bit(sink->sketch, bit);
    tl_set_bit(sink->sketch, bit);
}

static bool add_weight(cell_sink *sink, tl_digest_cell cell) {
    if (sink->sketch) return add_to_sketch(sink, &cell), true;
    uint32_t *index = tl_map_at(sink->arena, &sink->indices, cell_key(&cell));
    if (!index) return false;
    if (*index != TL_NONE) {
        sink->digest->cells.items[*index].weight += cell.weight;
        return true;
    }
    *index = (uint32_t)sink->count++;
    return TL_PUSH(sink->arena, &sink->digest->cells, cell);
}

// Stops early once there are more than `most_cells`.
static bool fill_cells(const digester *self, size_t most_cells, cell_sink *sink) {
    const tl_profile *profile = self->profile;
    const uint32_t *ends = find_bucket_ends(sink->arena, profile, sink->digest);
    if (!ends) return false;
    uint32_t first_bucket = 0, other_threads = (uint32_t)sink->digest->threads.count;
    TL_EACH_SAMPLE(sample, profile) {
        while (ends[first_bucket] <= sample->first) first_bucket++;
        tl_digest_cell cell = {first_bucket,
                               TL_MIN(self->thread_ranks[tl_sample_thread(profile, sample)], other_threads),
                               sink->stack_nodes[sample->stack], 0};
        for (uint32_t at = sample->first, end = sample->first + sample->count; at < end; cell.bucket++) {
            uint32_t count = TL_MIN(end, ends[cell.bucket]) - at;
            cell.weight = count ? tl_moments_weight(profile, at, count) : 0;
            at += count;
            if (cell.weight > 0 && !add_weight(sink, cell)) return false;
        }
        if (sink->count > most_cells) break;
    }
    return true;
}

// Stacks that differ in their marks will not share a node. This gives a number of cells that is never too
// high, at a fraction of the cost of the tree. It stops once there are more than `most_cells`.
static size_t count_least_cells(tl_arena *arena, const digester *self, const uint32_t *marks,
                                size_t most_cells, tl_digest *digest) {
    cell_sink sink = {arena, digest, marks, .sketch = tl_new_bits(arena, 1U << SKETCH_LOG)};
    bool ok = sink.sketch && fill_cells(self, most_cells, &sink);
    tl_block_free(arena, sink.sketch);
    return ok ? sink.count : 0;
}

// A pruned stack gets a node for its leaf below the last one that it kept.
static uint32_t *mark_by_kept_node(tl_arena *arena, const digester *self, const tl_flame_tree *kept) {
    size_t count = tl_profile_stack_count(self->profile);
    uint32_t *marks = tl_block_to_fill(arena, count, sizeof *marks);
    for (size_t i = 0; marks && i < count; i++)
        marks[i] = kept->stack_nodes[i] * 0x9e3779b1U + self->leaves[i];
    return marks;
}

static bool fill_digest(tl_arena *arena, const digester *self, size_t least_cells, size_t most_cells,
                        tl_digest *digest) {
    cell_sink sink = {arena, digest, .stack_nodes = digest->tree.stack_nodes};
    bool fits = tl_map_reserve(arena, &sink.indices, least_cells) && fill_cells(self, most_cells, &sink) &&
                sink.count <= most_cells;
    tl_map_release(arena, &sink.indices);
    return fits && tl_sort_with_keys(arena, digest->cells.items, sink.count, sizeof *digest->cells.items,
                                     cell_key, NULL);
}

static bool begin_level(tl_arena *arena, const digester *self, detail level, tl_digest *digest) {
    *digest = (tl_digest){0};
    choose_buckets(self, level.buckets, digest);
    size_t kept = self->busy_threads <= level.threads + 1 ? self->busy_threads : level.threads;
    digest->merged_threads = self->busy_threads - kept;
    for (size_t i = 0; i < kept; i++)
        if (!TL_PUSH(arena, &digest->threads, self->threads[i].thread)) return false;
    return true;
}

// False also on failure.
static bool fits_level(tl_arena *arena, const digester *self, detail level, size_t most_cells,
                       tl_digest *digest) {
    tl_flame_tree kept;
    if (!begin_level(arena, self, level, digest) ||
        count_least_cells(arena, self, self->leaves, most_cells, digest) > most_cells ||
        !tl_build_flame_tree(arena, &self->stacks, level.nodes, &kept))
        return false;
    const uint32_t *marks = mark_by_kept_node(arena, self, &kept);
    size_t least_cells = marks ? count_least_cells(arena, self, marks, most_cells, digest) : 0;
    return marks && least_cells <= most_cells &&
           tl_page_tree_of(arena, &self->stacks, &kept, &digest->tree) &&
           fill_digest(arena, self, least_cells, most_cells, digest);
}

static bool find_leaves(tl_arena *arena, digester *self) {
    const tl_profile *profile = self->profile;
    if (!(self->leaves = tl_new_indices(arena, tl_profile_stack_count(profile)))) return false;
    for (uint32_t i = 0; i < tl_profile_stack_count(profile); i++) {
        tl_stack stack = tl_profile_stack(profile, i);
        if (stack.depth && self->stacks.weights[i] > 0)
            self->leaves[i] = profile->frames.items[stack.frames[0]].function;
    }
    return true;
}

static bool find_level(tl_arena *arena, const digester *self, size_t most_cells, tl_digest *digest) {
    for (size_t i = 0; i < TL_COUNT_OF(details) && tl_ok(arena->diag); i++) {
        tl_arena attempt = tl_arena_new(arena->diag);
        if (fits_level(&attempt, self, details[i], i + 1 < TL_COUNT_OF(details) ? most_cells : SIZE_MAX,
                       digest))
            return tl_arena_adopt(arena, &attempt), tl_ok(arena->diag);
        tl_arena_free(&attempt);
    }
    return false;
}

bool tl_digest_profile(tl_arena *arena, const tl_profile *profile, int64_t from, int64_t to,
                       size_t most_cells, tl_digest *digest) {
    const int64_t latest = INT64_MAX / 16;
    digester self = {.profile = profile, .from = TL_MIN(TL_MAX(from, 0), latest)};
    self.to = TL_MIN(TL_MAX(to, self.from), latest);
    tl_arena scratch = tl_arena_new(arena->diag);
    const int64_t *weights = tl_flame_weights(&scratch, profile);
    bool ok = weights && tl_sort_flame_stacks(&scratch, profile, weights, &self.stacks) &&
              rank_threads(&scratch, &self) && find_leaves(&scratch, &self) &&
              find_level(arena, &self, most_cells, digest);
    tl_arena_free(&scratch);
    return ok;
}
