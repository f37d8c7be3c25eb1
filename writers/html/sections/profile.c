#include "base/units.h"
#include "writers/html/digest.h"
#include "writers/html/sections/sections.h"

// A cell takes under 20 bytes, so five full profiles and a heap come to about 7 MB.
enum {
    MOST_MAIN_CELLS = 150000,
    MOST_OTHER_CELLS = 45000,
    MOST_FUNCTION_ROWS = 3000,
    MOST_LINE_ROWS = 2000,
    MOST_TYPE_ROWS = 200,
    MOST_UNPLACED_ROWS = 200,
};

// A function with little weight of its own is still listed when this share of the whole is under it.
static const double NOTABLE_TOTAL_SHARE = 0.001;

static void write_threads(tl_json *json, tl_arena *scratch, const tl_profile *profile,
                          const tl_digest *digest) {
    tl_json_begin_array(json, "threads");
    TL_EACH(const uint32_t, thread, &digest->threads)
        tl_json_string(json, NULL, profile->threads.items[*thread].name);
    if (digest->merged_threads)
        tl_json_string(json, NULL,
                       tl_format(scratch, "%zu %sthreads", digest->merged_threads,
                                 digest->threads.count ? "other " : ""));
    tl_json_end_array(json);
}

static void write_buckets(tl_json *json, const tl_digest *digest) {
    tl_json_integer(json, "start", digest->start);
    tl_json_integer(json, "step", digest->step);
    tl_json_begin_array(json, "buckets");
    size_t next = 0;
    for (uint32_t bucket = 0; bucket < digest->bucket_count; bucket++) {
        tl_json_begin_array(json, NULL);
        for (; next < digest->cells.count && digest->cells.items[next].bucket == bucket; next++) {
            const tl_digest_cell *cell = &digest->cells.items[next];
            tl_json_integer(json, NULL, cell->node);
            tl_json_integer(json, NULL, cell->thread);
            tl_json_integer(json, NULL, cell->weight);
        }
        tl_json_end_array(json);
    }
    tl_json_end_array(json);
}

// Returns how many were left out.
static size_t write_functions(tl_page *page, const tl_profile *profile, const tl_totals *totals) {
    tl_json *json = &page->json;
    size_t written = 0;
    tl_json_begin_array(json, "functions");
    TL_EACH(const tl_total, row, &totals->rows) {
        bool is_notable = (double)row->total.weight >= NOTABLE_TOTAL_SHARE * (double)totals->whole.weight;
        if (written >= (is_notable ? 2 * MOST_FUNCTION_ROWS : MOST_FUNCTION_ROWS)) continue;
        written++;
        tl_json_begin_object(json, NULL);
        tl_json_integer(json, "func", tl_page_function(page, profile, &profile->functions.items[row->id]));
        tl_json_integer(json, "self", row->self.weight);
        tl_json_integer(json, "total", row->total.weight);
        tl_json_number(json, "self_share", tl_share(profile, row->self, totals->whole));
        tl_json_number(json, "total_share", tl_share(profile, row->total, totals->whole));
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
    return totals->rows.count - written;
}

static size_t write_lines(tl_page *page, const tl_profile *profile, const tl_line_totals *lines) {
    tl_json *json = &page->json;
    size_t count = TL_MIN(lines->rows.count, MOST_LINE_ROWS);
    tl_json_begin_array(json, "lines");
    for (size_t i = 0; i < count; i++) {
        const tl_line_total *row = &lines->rows.items[i];
        double share = tl_share(profile, row->total, lines->whole);
        tl_json_begin_object(json, NULL);
        tl_page_place(page, row->file, row->line);
        tl_json_integer(json, "func",
                        tl_page_function(page, profile, &profile->functions.items[row->function]));
        tl_json_integer(json, "self", row->self.weight);
        tl_json_integer(json, "total", row->total.weight);
        tl_json_number(json, "share", share);
        tl_json_integer(json, "heat", tl_heat_level(share));
        tl_json_bool(json, "approximate", row->approximate);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
    return lines->rows.count - count;
}

static size_t write_types(tl_page *page, const tl_totals *labels) {
    tl_json *json = &page->json;
    size_t count = TL_MIN(labels->rows.count, MOST_TYPE_ROWS);
    tl_json_begin_array(json, "types");
    for (size_t i = 0; i < count; i++) {
        tl_json_begin_object(json, NULL);
        tl_page_type_name(page, labels->rows.items[i].name);
        tl_json_integer(json, "total", labels->rows.items[i].self.weight);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
    return labels->rows.count - count;
}

static void write_categories(tl_json *json, const tl_totals *categories) {
    tl_json_begin_array(json, "categories");
    TL_EACH(const tl_total, row, &categories->rows) {
        if (!row->self.weight) continue;
        tl_json_begin_object(json, NULL);
        tl_json_string(json, "name", tl_category_name((tl_category)row->id));
        tl_json_integer(json, "self", row->self.weight);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

static void write_unplaced(tl_page *page, const tl_profile *profile, const tl_totals *unplaced) {
    tl_json *json = &page->json;
    tl_json_begin_array(json, "unplaced");
    for (size_t i = 0; i < TL_MIN(unplaced->rows.count, MOST_UNPLACED_ROWS); i++) {
        const tl_total *row = &unplaced->rows.items[i];
        tl_json_begin_object(json, NULL);
        tl_json_integer(json, "func", tl_page_function(page, profile, &profile->functions.items[row->id]));
        tl_json_integer(json, "self", row->self.weight);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

// The tables, and how much of everything had to be left out.
static void write_rows(tl_page *page, const tl_profile_section *section, const tl_digest *digest) {
    tl_json *json = &page->json;
    write_categories(json, &section->categories);
    write_unplaced(page, section->profile, &section->unplaced);
    size_t lost_functions = write_functions(page, section->profile, &section->functions);
    size_t lost_types = write_types(page, &section->labels);
    size_t lost_lines = write_lines(page, section->profile, &section->lines);
    tl_json_begin_object(json, "left_out");
    tl_json_integer(json, "pruned", digest->tree.pruned_weight);
    tl_json_unsigned(json, "threads", digest->merged_threads);
    tl_json_unsigned(json, "functions", lost_functions);
    tl_json_unsigned(json, "types", lost_types);
    tl_json_unsigned(json, "lines", lost_lines);
    tl_json_end_object(json);
}

static bool write_profile(tl_page *page, tl_arena *scratch, const tl_profile_section *section) {
    const tl_profile *profile = section->profile;
    const tl_metric_info *metric = tl_metric_describe(profile->metric);
    tl_json *json = &page->json;
    const tl_digest *digest = &section->digest;
    tl_json_begin_object(json, metric->name);
    tl_json_string(json, "metric", metric->name);
    tl_json_string(json, "title", metric->title);
    tl_page_unit(page, metric->kind);
    tl_json_integer(json, "total", section->functions.whole.weight);
    tl_json_integer(json, "samples", tl_sample_count(profile, section->functions.whole));
    tl_json_bool(json, "has_ticks", tl_has_shares_of_ticks(profile));
    tl_json_integer(json, "processors", profile->parts.count ? profile->parts.items[0].processors : 0);
    write_threads(json, scratch, profile, digest);
    tl_page_add_tree(page, profile, &digest->tree);
    write_buckets(json, digest);
    write_rows(page, section, digest);
    tl_json_end_object(json);
    return tl_ok(scratch->diag);
}

bool tl_digest_section(tl_arena *arena, tl_profile_section *section) {
    return tl_digest_profile(arena, section->profile, section->from, section->to,
                             section->is_main ? MOST_MAIN_CELLS : MOST_OTHER_CELLS, &section->digest);
}

bool tl_page_add_profile(tl_page *page, const tl_profile_section *section) {
    tl_arena scratch = tl_arena_new(page->arena->diag);
    bool ok = write_profile(page, &scratch, section);
    tl_arena_free(&scratch);
    return ok;
}
