#include "proto/pprof.pb-c.h"
#include "tests/unit/unit.h"
#include "writers/profile/formats.h"
#include "writers/profile/perfetto/packets.h"

#include <jansson.h>
#include <stdlib.h>

typedef bool writer(tl_arena *scratch, tl_output *out, const tl_export *export);

// A function for each letter, root first. A digit after a letter is its line in "a.fs".
static uint32_t stack_of(tl_profile *profile, const char *letters) {
    uint32_t frames[400], depth = 0, line = 0;
    for (size_t i = strlen(letters); i-- > 0;) {
        if (letters[i] <= '9') {
            line = (uint32_t)(letters[i] - '0');
            continue;
        }
        uint32_t function =
            tl_profile_add_function(profile, (tl_function){.name = (char[]){letters[i], 0}, .module = "app"});
        frames[depth++] =
            tl_profile_add_frame(profile, (tl_frame){function, line, .file = line ? "a.fs" : NULL});
        line = 0;
    }
    return tl_profile_add_stack(profile, frames, depth);
}

static tl_profile *new_profile(tl_metric metric) {
    tl_arena *arena = test_arena();
    tl_profile *profile = TL_NEW(arena, tl_profile, 1);
    *profile = tl_profile_new(arena, metric);
    tl_part part = {"x",
                    "dotnet /srv/shop.dll --key secret",
                    "10.0.1",
                    "runtime",
                    7,
                    .start_unix_ns = 99,
                    .duration = 120};
    CU_ASSERT(TL_PUSH(arena, &profile->parts, part));
    CU_ASSERT(TL_PUSH(arena, &profile->threads, (tl_thread){1ULL << 40, 7, "light"}));
    CU_ASSERT(TL_PUSH(arena, &profile->threads, (tl_thread){8, 7, "heavy"}));
    CU_ASSERT(TL_PUSH(arena, &profile->threads, (tl_thread){9, 7, "unused"}));
    stack_of(profile, "UV");
    return profile;
}

// Five ticks of 10. The first reaches back before 0, and the sampler paused for 50 before the fourth.
static tl_profile *ticking_profile(void) {
    tl_profile *profile = new_profile(TL_METRIC_CPU);
    profile->has_ticks = true;
    profile->period = 10;
    const int64_t times[] = {4, 14, 24, 84, 94};
    for (size_t i = 0; i < TL_COUNT_OF(times); i++) tl_profile_add_moment(profile, times[i], 10);
    const struct {
        uint32_t first, count, stack, thread;
    } samples[] = {{0, 1, stack_of(profile, "MC5"), 1},
                   {1, 1, stack_of(profile, "MC3"), 1},
                   {1, 1, stack_of(profile, "MC3"), 0},
                   {2, 2, stack_of(profile, "MB"), 1},
                   {4, 1, stack_of(profile, "M"), 1}};
    for (size_t i = 0; i < TL_COUNT_OF(samples); i++) {
        uint32_t context = tl_profile_add_context(profile, (tl_context){samples[i].thread, TL_NONE});
        CU_ASSERT(TL_PUSH(
            test_arena(), &profile->all_samples,
            tl_sample_of(samples[i].first, samples[i].count, samples[i].stack, context, TL_STATE_RUNNING)));
    }
    return profile;
}

static void add(tl_profile *profile, const char *stack, const char *type, int64_t time, int64_t weight) {
    uint32_t label = type ? tl_intern_string(test_arena(), &profile->labels, type) : TL_NONE;
    CU_ASSERT(tl_profile_add_sample(
        profile, (tl_single_sample){1, stack_of(profile, stack), label, time, weight, .count = 2}));
}

static tl_profile *allocating_profile(void) {
    tl_profile *profile = new_profile(TL_METRIC_ALLOC);
    add(profile, "MA", "Z", 1, 100);
    add(profile, "MA", "X;\n", 2, 20);
    add(profile, "MA", "Z", 3, 3);
    add(profile, "MA", NULL, 4, 4000);
    return profile;
}

static tl_export *prepared(const tl_profile *profile) {
    tl_export *export = TL_NEW(test_arena(), tl_export, 1);
    CU_ASSERT_FATAL(tl_export_prepare(test_arena(), profile, export));
    return export;
}

static tl_byte_array written(writer *write, const tl_export *export) {
    tl_byte_array bytes = {0};
    tl_output *out = tl_output_to_memory(test_arena(), &bytes);
    CU_ASSERT_FATAL(write(test_arena(), out, export) && tl_output_close(out));
    return bytes;
}

static void check_refused(writer *write, const tl_profile *profile) {
    tl_byte_array bytes = {0};
    CU_ASSERT_FALSE(write(test_arena(), tl_output_to_memory(test_arena(), &bytes), prepared(profile)));
    CU_ASSERT_EQUAL(test_arena()->diag->error, TL_ERROR_UNSUPPORTED_FORMAT);
    test_arena()->diag->error = TL_OK;
}

static void *allocate(void *arena, size_t size) {
    return tl_block_new(arena, 1, size);
}

static void give_back(void *arena, void *block) {
    tl_block_free(arena, block);
}

static void *unpacked(const ProtobufCMessageDescriptor *type, tl_byte_array bytes) {
    ProtobufCAllocator allocator = {allocate, give_back, test_arena()};
    void *message = protobuf_c_message_unpack(type, &allocator, bytes.count, bytes.items);
    CU_ASSERT_PTR_NOT_NULL_FATAL(message);
    return message;
}

static void check_speedscope(const tl_profile *profile, const char *frames, const char *profiles) {
    json_t *file = json_loads((char *)written(tl_write_speedscope, prepared(profile)).items, 0, NULL);
    const char *texts[] = {frames, profiles};
    json_t *found[] = {json_object_get(json_object_get(file, "shared"), "frames"), json_array()};
    for (size_t i = 0; i < json_array_size(json_object_get(file, "profiles")); i++) {
        json_t *one = json_array_get(json_object_get(file, "profiles"), i);
        json_array_append_new(found[1],
                              json_pack("[OOO]", json_object_get(one, "name"),
                                        json_object_get(one, "samples"), json_object_get(one, "weights")));
    }
    for (size_t i = 0; i < 2; i++) {
        char *text = json_dumps(found[i], JSON_COMPACT);
        for (char *quote; text && (quote = strchr(text, '"'));) *quote = '\'';
        CU_ASSERT(text && strcmp(text, texts[i]) == 0);
        free(text);
    }
    json_decref(found[1]);
    json_decref(file);
}

static void folded_merges_lines_and_threads_and_sorts(void) {
    CU_ASSERT_STRING_EQUAL(written(tl_write_folded, prepared(ticking_profile())).items,
                           "M 10\nM;B 20\nM;C 30\n");
}

// Long shared roots, and stacks that are prefixes of others or differ only in a line.
static void random_stacks_come_out_once_and_in_order(void) {
    tl_profile *profile = new_profile(TL_METRIC_CPU);
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        char letters[80] = {0};
        size_t depth = 1 + test_random(&seed) % 70;
        for (size_t j = 0; j < depth; j++)
            letters[j] = "ABC"[test_random(&seed) % 40 ? 1 : test_random(&seed) % 3];
        letters[depth] = (char)('1' + i % 2);
        add(profile, letters, NULL, i, 3);
    }
    char *rest = (char *)written(tl_write_folded, prepared(profile)).items;
    long total = 0;
    bool ascending = true;
    for (const char *previous = "", *stack; *rest; previous = stack) {
        stack = strsep(&rest, " ");
        total += strtol(strsep(&rest, "\n"), NULL, 10);
        ascending &= strcmp(previous, stack) < 0;
    }
    CU_ASSERT(ascending && total == 6000);
}

static void folded_types_cannot_break_a_line(void) {
    tl_export *export = prepared(allocating_profile());
    CU_ASSERT_STRING_EQUAL(written(tl_write_folded, export).items, "M;A 4123\n");
    export->type_frames = true;
    CU_ASSERT_STRING_EQUAL(written(tl_write_folded, export).items, "M;A 4000\nM;A;X:\\x0a 20\nM;A;Z 103\n");
}

static void speedscope_shows_gaps_and_pauses(void) {
    check_speedscope(ticking_profile(), "[{'name':'B'},{'name':'C','file':'a.fs','line':3},{'name':'M'}]",
                     "[['All threads',[[2],[2,0],[2,1]],[10,20,30]],"
                     "['heavy',[[2,1],[2,0],[],[2,0],[2]],[20,10,50,10,10]],"
                     "['light',[[],[2,1]],[10,10]]]");
}

static void speedscope_has_a_profile_with_types(void) {
    check_speedscope(allocating_profile(), "[{'name':'A'},{'name':'M'},{'name':'Z'},{'name':'X;\\n'}]",
                     "[['All threads',[[1,0]],[4123]],"
                     "['All threads, with types',[[1,0],[1,0,3],[1,0,2]],[4000,20,103]],"
                     "['heavy',[[1,0]],[4123]]]");
}

static void retained_bytes_are_one_profile(void) {
    tl_profile *profile = new_profile(TL_METRIC_RETAINED);
    add(profile, "R", NULL, 0, 24);
    add(profile, "RS", NULL, 0, 100);
    check_speedscope(profile, "[{'name':'R'},{'name':'S'}]", "[['Retained',[[0],[0,1]],[24,100]]]");
    const Pprof__Profile *file =
        unpacked(&pprof__profile__descriptor, written(tl_write_pprof, prepared(profile)));
    CU_ASSERT(file->n_sample == 2 && file->sample[0]->n_label == 0);
}

// "leaf:line caller:line count weight key=value..."
static const char *sample_text(const Pprof__Profile *file, size_t index) {
    const Pprof__Sample *sample = file->sample[index];
    char *const *strings = file->string_table;
    const char *text = "";
    for (size_t i = 0; i < sample->n_location_id; i++) {
        const Pprof__Line *line = file->location[sample->location_id[i] - 1]->line[0];
        text = tl_format(test_arena(), "%s%s:%d ", text, strings[file->function[line->function_id - 1]->name],
                         (int)line->line);
    }
    text = tl_format(test_arena(), "%s%d %d", text, (int)sample->value[0], (int)sample->value[1]);
    for (size_t i = 0; i < sample->n_label; i++)
        if (sample->label[i]->str)
            text = tl_format(test_arena(), "%s %s=%s", text, strings[sample->label[i]->key],
                             strings[sample->label[i]->str]);
    return text;
}

static void pprof_keeps_lines_threads_and_counts(void) {
    tl_export *export = prepared(ticking_profile());
    CU_ASSERT(TL_PUSH(test_arena(), &export->tags, "env=a=b"));
    const Pprof__Profile *file = unpacked(&pprof__profile__descriptor, written(tl_write_pprof, export));
    const char *expected[] = {"C:5 M:0 1 10 env=a=b thread=heavy", "C:3 M:0 1 10 env=a=b thread=heavy",
                              "B:0 M:0 2 20 env=a=b thread=heavy", "M:0 1 10 env=a=b thread=heavy",
                              "C:3 M:0 1 10 env=a=b thread=light"};
    CU_ASSERT_FATAL(file->n_sample == TL_COUNT_OF(expected));
    for (size_t i = 0; i < file->n_sample; i++) CU_ASSERT_STRING_EQUAL(sample_text(file, i), expected[i]);
    CU_ASSERT(file->n_function == 3 && file->n_location == 4);
    CU_ASSERT(file->time_nanos == 99 && file->duration_nanos == 120 && file->period == 10);
    CU_ASSERT_STRING_EQUAL(file->string_table[file->mapping[0]->filename], "shop");
    for (size_t i = 0; i < file->n_string_table; i++)
        CU_ASSERT_PTR_NULL(strstr(file->string_table[i], "secret"));
}

static void pprof_keeps_types_apart(void) {
    const Pprof__Profile *file =
        unpacked(&pprof__profile__descriptor, written(tl_write_pprof, prepared(allocating_profile())));
    CU_ASSERT_FATAL(file->n_sample == 3);
    CU_ASSERT_STRING_EQUAL(sample_text(file, 0), "A:0 M:0 4 103 thread=heavy type=Z");
    CU_ASSERT_STRING_EQUAL(sample_text(file, 2), "A:0 M:0 2 4000 thread=heavy");
}

static void a_message_may_be_larger_than_the_output_buffer(void) {
    const size_t depth = 200000;
    tl_profile *profile = new_profile(TL_METRIC_RETAINED);
    uint32_t stack = tl_profile_add_stack(profile, TL_NEW(test_arena(), uint32_t, depth), depth);
    tl_profile_add_sample(profile, (tl_single_sample){0, stack, TL_NONE, 0, 7, .count = 1});
    const Pprof__Profile *file =
        unpacked(&pprof__profile__descriptor, written(tl_write_pprof, prepared(profile)));
    CU_ASSERT(file->n_sample == 1 && file->sample[0]->n_location_id == depth &&
              file->sample[0]->value[1] == 7);
}

static void negative_weights_go_where_they_can_be_read(void) {
    tl_profile *profile = new_profile(TL_METRIC_CPU);
    add(profile, "MA", NULL, 1, -5);
    CU_ASSERT_STRING_EQUAL(written(tl_write_folded, prepared(profile)).items, "M;A -5\n");
    const Pprof__Profile *file =
        unpacked(&pprof__profile__descriptor, written(tl_write_pprof, prepared(profile)));
    CU_ASSERT_STRING_EQUAL(sample_text(file, 0), "A:0 M:0 2 -5 thread=heavy");
    check_refused(tl_write_speedscope, profile);
    check_refused(tl_write_perfetto, profile);
}

static void overloads_stay_apart(void) {
    tl_profile *profile = new_profile(TL_METRIC_CPU);
    const char *signatures[] = {"void  (int32)", "void  (bool)"};
    for (int i = 0; i < 2; i++) {
        uint32_t function =
            tl_profile_add_function(profile, (tl_function){.name = "F", .signature = signatures[i]});
        uint32_t frame = tl_profile_add_frame(profile, (tl_frame){.function = function});
        tl_profile_add_sample(profile, (tl_single_sample){0, tl_profile_add_stack(profile, &frame, 1),
                                                          TL_NONE, 0, i + 1, .count = 1});
    }
    CU_ASSERT_STRING_EQUAL(written(tl_write_folded, prepared(profile)).items, "F(bool) 2\nF(int32) 1\n");
    check_refused(tl_write_perfetto, profile); // It has no times.
}

static const Perfetto__Trace *perfetto_of(const tl_profile *profile) {
    return unpacked(&perfetto__trace__descriptor, written(tl_write_perfetto, prepared(profile)));
}

// In the file's order: "(name@time" begins a slice, ")@time" ends one, "!name@time" marks, and ".@time"
// samples.
static const char *timeline_text(const Perfetto__Trace *trace) {
    const char *text = "", *names[16] = {0};
    for (size_t i = 0; i < trace->n_packet; i++) {
        const Perfetto__TracePacket *packet = trace->packet[i];
        const Perfetto__TrackEvent *event = packet->track_event;
        if (packet->interned_data && packet->interned_data->n_event_names)
            names[packet->interned_data->event_names[0]->iid] = packet->interned_data->event_names[0]->str;
        if (!event && !packet->perf_sample) continue;
        const char *name = !event ? "" : event->has_name_iid ? names[event->name_iid] : event->name;
        text = tl_format(test_arena(), "%s%c%s@%d ", text, ".()!#"[event ? event->type : 0], name ? name : "",
                         (int)packet->timestamp);
    }
    return text;
}

static void perfetto_has_a_sample_per_tick_and_nested_slices(void) {
    const Perfetto__Trace *trace = perfetto_of(ticking_profile());
    CU_ASSERT_STRING_EQUAL(timeline_text(trace), ".@10 .@20 .@30 .@90 .@100 .@20 "
                                                 "(M@0 (C@0 )@20 (B@20 )@30 )@30 (M@80 (B@80 )@90 )@100 "
                                                 "(M@10 (C@10 )@20 )@20 ");
    for (size_t i = 0; i < trace->n_packet; i++)
        if (trace->packet[i]->perf_sample) CU_ASSERT((int32_t)trace->packet[i]->perf_sample->tid > 0);
}

static void perfetto_draws_a_lock_wait_from_its_start(void) {
    tl_profile *profile = new_profile(TL_METRIC_CONTENTION);
    add(profile, "L", NULL, 30, 5);
    CU_ASSERT_STRING_EQUAL(timeline_text(perfetto_of(profile)), ".@30 (L@30 )@35 ");
}

static void perfetto_shortens_slices_but_not_callstacks(void) {
    char letters[301] = {0};
    memset(letters, 'R', 300);
    letters[299] = 'L';
    tl_profile *profile = new_profile(TL_METRIC_CPU);
    add(profile, letters, NULL, 5, 5);
    const Perfetto__Trace *trace = perfetto_of(profile);
    const char *text = timeline_text(trace);
    size_t begun = 0, deepest = 0;
    for (const char *at = text; *at; at++) begun += *at == '(';
    for (size_t i = 0; i < trace->n_packet; i++)
        if (trace->packet[i]->interned_data && trace->packet[i]->interned_data->n_callstacks)
            deepest = trace->packet[i]->interned_data->callstacks[0]->n_frame_ids;
    CU_ASSERT(begun == 255 && deepest == 300);
    CU_ASSERT_PTR_NOT_NULL(strstr(text, "(R@0 ([more frames]@0 (L@0 )@5"));
}

static void perfetto_continues_a_thread_across_captures(void) {
    tl_profile *profile = new_profile(TL_METRIC_CPU);
    profile->threads.items[0].id = 8;
    tl_profile_add_sample(profile, (tl_single_sample){0, stack_of(profile, "A"), TL_NONE, 10, 5, .count = 1});
    add(profile, "B", NULL, 12, 6);
    CU_ASSERT_STRING_EQUAL(timeline_text(perfetto_of(profile)), ".@12 .@10 (A@5 )@10 (B@10 )@16 ");
}

static bool discard(void *context, const uint8_t *bytes, size_t size) {
    (void)context, (void)bytes, (void)size;
    return true;
}

// 20,000 changes of a stack 200 deep are 4 million slices, of which half fit.
static void perfetto_gets_no_more_slices_than_it_can_open(void) {
    tl_profile *profile = new_profile(TL_METRIC_CPU);
    char letters[201] = {0};
    uint32_t stacks[] = {stack_of(profile, memset(letters, 'A', 200)),
                         stack_of(profile, memset(letters, 'B', 200))};
    for (int i = 0; i < 20000; i++)
        tl_profile_add_sample(profile, (tl_single_sample){0, stacks[i % 2], TL_NONE, i + 1, 1, .count = 1});
    tl_output *out = tl_output_to_sink(test_arena(), (tl_sink){.write = discard});
    CU_ASSERT(tl_write_perfetto(test_arena(), out, prepared(profile)));
    CU_ASSERT_FATAL(test_warned("CHARTS_SHORTENED"));
    CU_ASSERT_PTR_NOT_NULL(strstr(test_arena()->diag->warnings[0].message, "100 frames deep"));
    CU_ASSERT(tl_output_size(out) < 2000000 * 40);
}

static void perfetto_marks_and_weighs_allocations(void) {
    const Perfetto__Trace *trace = perfetto_of(allocating_profile());
    CU_ASSERT_STRING_EQUAL(timeline_text(trace), ".@1 .@2 .@3 .@4 !Z@1 !X;\n@2 !Z@3 !Allocated@4 ");
    const Perfetto__ProfilePacket *heap = trace->packet[trace->n_packet - 1]->profile_packet;
    CU_ASSERT(heap && !heap->continued && heap->process_dumps[0]->samples[0]->self_allocated == 4123);
}

static void perfetto_takes_slices_and_counters_on_other_tracks(void) {
    tl_byte_array bytes = {0};
    tl_perfetto trace = tl_perfetto_begin(test_arena(), tl_output_to_memory(test_arena(), &bytes), -2);
    uint64_t process = tl_perfetto_process(&trace, 7, "shop").track;
    CU_ASSERT_EQUAL(tl_perfetto_process(&trace, 7, NULL).track, process);
    tl_perfetto_slice(&trace, tl_perfetto_track(&trace, process, "GC"), 1, 4, "Pause", NULL, 0);
    tl_perfetto_counter(
        &trace, tl_perfetto_counter_track(&trace, process, "Heap", PERFETTO__COUNTER_DESCRIPTOR__UNIT__BYTES),
        9, 64);
    CU_ASSERT_FATAL(tl_output_close(trace.out));
    CU_ASSERT_STRING_EQUAL(timeline_text(unpacked(&perfetto__trace__descriptor, bytes)),
                           "(Pause@3 )@7 #@11 ");
}

static void an_empty_profile_is_an_error(void) {
    CU_ASSERT_FALSE(tl_export_prepare(test_arena(), new_profile(TL_METRIC_CPU), &(tl_export){0}));
    CU_ASSERT_EQUAL(test_arena()->diag->error, TL_ERROR_NO_DATA);
}

static void a_program_is_named_without_its_host_or_arguments(void) {
    const char *cases[][2] = {{"/usr/bin/dotnet /srv/Shop.Web.dll --port 1", "Shop.Web"},
                              {"\"C:\\Program Files\\dotnet\\dotnet.exe\" exec \"C:\\my app.dll\"", "my app"},
                              {"C:\\Program Files\\Shop\\shop.EXE", "shop"},
                              {"./shop --plugin extra.dll", "shop"},
                              {"\"", TL_UNKNOWN_PROGRAM},
                              {"", TL_UNKNOWN_PROGRAM}};
    for (size_t i = 0; i < TL_COUNT_OF(cases); i++)
        CU_ASSERT_STRING_EQUAL(tl_program_name(test_arena(), cases[i][0]), cases[i][1]);
}

SUITE(exports) {
    RUN(folded_merges_lines_and_threads_and_sorts);
    RUN(random_stacks_come_out_once_and_in_order);
    RUN(folded_types_cannot_break_a_line);
    RUN(speedscope_shows_gaps_and_pauses);
    RUN(speedscope_has_a_profile_with_types);
    RUN(retained_bytes_are_one_profile);
    RUN(pprof_keeps_lines_threads_and_counts);
    RUN(pprof_keeps_types_apart);
    RUN(a_message_may_be_larger_than_the_output_buffer);
    RUN(negative_weights_go_where_they_can_be_read);
    RUN(overloads_stay_apart);
    RUN(perfetto_has_a_sample_per_tick_and_nested_slices);
    RUN(perfetto_draws_a_lock_wait_from_its_start);
    RUN(perfetto_shortens_slices_but_not_callstacks);
    RUN(perfetto_continues_a_thread_across_captures);
    RUN(perfetto_gets_no_more_slices_than_it_can_open);
    RUN(perfetto_marks_and_weighs_allocations);
    RUN(perfetto_takes_slices_and_counters_on_other_tracks);
    RUN(an_empty_profile_is_an_error);
    RUN(a_program_is_named_without_its_host_or_arguments);
}
