#include "base/output.h"
#include "recorder/ipc/request.h"
#include "recorder/process/memory.h"
#include "recorder/process/process.h"
#include "tests/unit/unit.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static void providers_follow_dotnet_traces_syntax(void) {
    tl_provider_array list = {0};
    CU_ASSERT_FATAL(tl_parse_providers(test_arena(),
                                       "A, B:0xFFFFFFFFFFFFFFFF:verbose:k=\"x,y:z\";n=1,C::2,a:1c:9", &list));
    CU_ASSERT_FATAL(list.count == 3);
    CU_ASSERT(list.items[0].keywords == 0x1c && list.items[0].level == 5 && !list.items[0].arguments);
    CU_ASSERT_STRING_EQUAL(list.items[1].name, "B");
    CU_ASSERT(list.items[1].keywords == UINT64_MAX && list.items[1].level == 5);
    CU_ASSERT_STRING_EQUAL(list.items[1].arguments, "k=\"x,y:z\";n=1");
    CU_ASSERT(list.items[2].keywords == 0 && list.items[2].level == 2);
}

static void bad_providers_are_usage_errors(void) {
    static const char *const bad[] = {"",           ":1",
                                      "A,",         "A:-1",
                                      "A:0x1g",     "A:11112222333344445",
                                      "A::loud",    "A::-1",
                                      "A:::key",    "A:::k=1,A:::j=2",
                                      "A:::k=\\",   "A:::k=\\q",
                                      "A:::k=\\x4", "A:::k=\\0",
                                      "A:::k=\\c"};
    for (size_t i = 0; i < TL_COUNT_OF(bad); i++) {
        test_arena()->diag->error = TL_OK;
        CU_ASSERT_FALSE(tl_parse_providers(test_arena(), bad[i], &(tl_provider_array){0}));
        CU_ASSERT(test_arena()->diag->error == TL_ERROR_USAGE);
    }
}

static void check_request(unsigned major, const char *expected, size_t size) {
    tl_provider_config provider = {"é😀", 0x18, 5, NULL, (const uint32_t[]){10, 0}};
    tl_bytes request;
    CU_ASSERT_FATAL(tl_encode_session_request(
        test_arena(), &(tl_session_config){&provider, 1, 256, .rundown = TL_RUNDOWN_ALL}, major, &request));
    CU_ASSERT(request.size == size - 1 && memcmp(request.data, expected, request.size) == 0);
}

// The bytes are worked out from the protocol's specification.
static void requests_take_the_form_of_each_runtime(void) {
#define BUFFER_AND_FORMAT "\0\1\0\0\1\0\0\0"
#define RUNDOWN_AND_STACKS "\x39\x01\x02\x80\0\0\0\0\1"
#define PROVIDERS "\1\0\0\0\x18\0\0\0\0\0\0\0\5\0\0\0\4\0\0\0\xe9\0\x3d\xd8\0\xde\0\0\0\0\0\0"
    static const char second[] = "DOTNET_IPC_V1\0\x3d\0\2\3\0\0" BUFFER_AND_FORMAT "\1" PROVIDERS;
    static const char fourth[] =
        "DOTNET_IPC_V1\0\x45\0\2\5\0\0" BUFFER_AND_FORMAT RUNDOWN_AND_STACKS PROVIDERS;
    static const char fifth[] =
        "DOTNET_IPC_V1\0\x52\0\2\6\0\0\0\0\0\0" BUFFER_AND_FORMAT RUNDOWN_AND_STACKS PROVIDERS
        "\0\1\0\0\0\x0a\0\0\0";
    check_request(6, second, sizeof second);
    check_request(8, second, sizeof second);
    check_request(9, fourth, sizeof fourth);
    check_request(10, fifth, sizeof fifth);
}

static void a_request_that_would_crash_the_runtime_is_never_built(void) {
    const tl_provider_config good = {.name = "A"}, nameless = {.name = ""}, loud = {.name = "A", .level = 6};
    const tl_session_config bad[] = {{&good, 1, .buffer_mb = 0},
                                     {&good, 1, .buffer_mb = 4096},
                                     {&good, 0, .buffer_mb = 1},
                                     {&nameless, 1, .buffer_mb = 1},
                                     {&loud, 1, .buffer_mb = 1}};
    for (size_t i = 0; i < TL_COUNT_OF(bad); i++) {
        test_arena()->diag->error = TL_OK;
        CU_ASSERT_FALSE(tl_encode_session_request(test_arena(), &bad[i], 8, &(tl_bytes){0}));
    }
}

static const char *hosted_by(const char *line) {
    tl_string_array words = {0};
    for (char *rest = tl_copy_string(test_arena(), line); rest;) {
        const char *word = strsep(&rest, " ");
        CU_ASSERT_FATAL(TL_PUSH(test_arena(), &words, word));
    }
    const char *assembly = tl_hosted_assembly(&words);
    return assembly ? assembly : "";
}

static void the_hosted_assembly_is_told_from_sdk_commands(void) {
    CU_ASSERT_STRING_EQUAL(hosted_by("dotnet bin/App.DLL other.dll"), "bin/App.DLL");
    CU_ASSERT_STRING_EQUAL(hosted_by("dotnet exec --depsfile a.json --roll-forward Major b.dll"), "b.dll");
    CU_ASSERT_STRING_EQUAL(hosted_by("dotnet test Tests.dll"), "");
    CU_ASSERT_STRING_EQUAL(hosted_by("dotnet run -- plugin.dll"), "");
    CU_ASSERT_STRING_EQUAL(hosted_by("dotnet --info"), "");
}

static void put_file(const char *root, const char *name, const char *text) {
    char *path = tl_format(test_arena(), "%s/%s", root, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    tl_output *out = tl_output_to_file(test_arena(), path, 0600);
    CU_ASSERT_FATAL(out != NULL);
    tl_write_string(out, text);
    CU_ASSERT(tl_output_close(out));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

static tl_memory measure(const char *root) {
    return tl_measure_memory(test_arena()->diag, (tl_kernel_folders){root, root}, 7);
}

static void free_memory_is_the_tightest_limit(void) {
    char root[] = "/tmp/tracelift-test-XXXXXX";
    CU_ASSERT_FATAL(mkdtemp(root) != NULL);
    put_file(root, "meminfo", "MemFree: 1 kB\nMemAvailable:   9000 kB\n");
    put_file(root, "7/status", "VmRSS:\t 900 kB\nRssAnon:\t 300 kB\nVmSwap:\t 20 kB\n");
    put_file(root, "7/cgroup", "0::/pod/app\n");
    put_file(root, "pod/app/memory.max", "max\n");
    tl_memory memory = measure(root);
    CU_ASSERT(memory.used == 320 << 10 && memory.free == 9000 << 10 &&
              memory.limiter == TL_LIMITED_BY_MACHINE);

    put_file(root, "pod/memory.max", "5000\n");
    put_file(root, "pod/memory.current", "4500\n");
    put_file(root, "pod/memory.stat", "active_file 7\ninactive_file 1000\n");
    memory = measure(root);
    CU_ASSERT(memory.free == 1500 && memory.limiter == TL_LIMITED_BY_CGROUP);

    put_file(root, "7/cgroup", "5:cpu:/pod\n4:memory:/seen/from/outside\n0::/\n");
    put_file(root, "self/cgroup", "4:memory:/seen/from/outside\n");
    put_file(root, "memory/memory.limit_in_bytes", "800\n");
    put_file(root, "memory/memory.usage_in_bytes", "900\n");
    CU_ASSERT(measure(root).free == 0);
    nftw(root, remove_entry, 8, FTW_DEPTH);
}

static void a_sidecar_never_takes_its_own_limit_for_the_targets(void) {
    char root[] = "/tmp/tracelift-test-XXXXXX";
    CU_ASSERT_FATAL(mkdtemp(root) != NULL);
    put_file(root, "7/status", "RssAnon:\t 614400 kB\n");
    put_file(root, "7/cgroup", "0::/../app\n");
    put_file(root, "self/cgroup", "0::/\n");
    put_file(root, "memory.max", "58000000000\n");
    tl_memory memory = measure(root);
    CU_ASSERT(memory.free == 100 << 20 && memory.limiter == TL_LIMITED_BY_CAUTION);

    put_file(root, "7/root/sys/fs/cgroup/memory.max", "700\n");
    put_file(root, "7/root/sys/fs/cgroup/memory.current", "600\n");
    put_file(root, "7/root/sys/fs/cgroup/cgroup.procs", "17\n77\n");
    CU_ASSERT(measure(root).limiter == TL_LIMITED_BY_CAUTION);
    put_file(root, "7/root/sys/fs/cgroup/cgroup.procs", "17\n7\n");
    memory = measure(root);
    CU_ASSERT(memory.free == 100 && memory.limiter == TL_LIMITED_BY_CGROUP);
    nftw(root, remove_entry, 8, FTW_DEPTH);
}

static tl_cpu_limit cpu_limit(const char *root) {
    tl_cgroup group = tl_find_cgroup(test_arena(), (tl_kernel_folders){root, root}, 7, "cpu");
    return tl_read_cpu_limit(test_arena(), &group);
}

static void the_cpu_limit_is_the_smallest_quota(void) {
    char root[] = "/tmp/tracelift-test-XXXXXX";
    CU_ASSERT_FATAL(mkdtemp(root) != NULL);
    put_file(root, "7/cgroup", "0::/pod/app\n");
    put_file(root, "pod/app/cpu.max", "max 100000\n");
    CU_ASSERT(cpu_limit(root).millicores == -1 && cpu_limit(root).throttled_ns == -1);
    put_file(root, "pod/cpu.max", "50000 100000\n");
    put_file(root, "pod/cpu.stat", "nr_throttled 3\nthrottled_usec 12\n");
    CU_ASSERT(cpu_limit(root).millicores == 500 && cpu_limit(root).throttled_ns == 12000);

    put_file(root, "7/cgroup", "4:cpuset:/\n3:cpuacct,cpu:/app\n");
    put_file(root, "cpu/cpu.cfs_quota_us", "-1\n");
    put_file(root, "cpu/app/cpu.cfs_quota_us", "150000\n");
    put_file(root, "cpu/app/cpu.cfs_period_us", "100000\n");
    put_file(root, "cpu/app/cpu.stat", "throttled_time 12\n");
    CU_ASSERT(cpu_limit(root).millicores == 1500 && cpu_limit(root).throttled_ns == 12);
    nftw(root, remove_entry, 8, FTW_DEPTH);
}

static void provider_arguments_are_unescaped(void) {
    tl_provider_array list = {0};
    CU_ASSERT_FATAL(
        tl_parse_providers(test_arena(), "A:::k=\\\"a\\r\\nb\\\\n\\t\\x41\\u00e9\\101\\cA\\.\\\"", &list));
    CU_ASSERT_STRING_EQUAL(list.items[0].arguments, "k=\"a\r\nb\\n\tAéA\1.\"");
}

SUITE(recorder) {
    RUN(providers_follow_dotnet_traces_syntax);
    RUN(bad_providers_are_usage_errors);
    RUN(requests_take_the_form_of_each_runtime);
    RUN(a_request_that_would_crash_the_runtime_is_never_built);
    RUN(the_hosted_assembly_is_told_from_sdk_commands);
    RUN(free_memory_is_the_tightest_limit);
    RUN(a_sidecar_never_takes_its_own_limit_for_the_targets);
    RUN(the_cpu_limit_is_the_smallest_quota);
    RUN(provider_arguments_are_unescaped);
}
