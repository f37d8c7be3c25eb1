// Runs the fuzz targets without libFuzzer.
#include "tests/fuzz/seeds.h"
#include "tests/fuzz/targets/targets.h"

#include <stdio.h>
#include <stdlib.h>

#define USAGE                                                                                                \
    "usage: fuzz-replay run TARGET INPUT...                  every command on each input\n"                  \
    "       fuzz-replay mutate TARGET FIRST COUNT INPUT...   the mutations with these numbers\n"             \
    "       fuzz-replay seeds FOLDER FILE...                 cut inputs out of captures and programs\n"

enum {
    MOST_EDITS = 8,
    LONGEST_SPAN = 64,
    NEAR_START = 512
};

typedef TL_ARRAY(tl_bytes) input_array;

static input_array read_inputs(tl_arena *arena, char **paths) {
    input_array inputs = {0};
    for (; *paths; paths++) {
        tl_bytes bytes = fuzz_read_file(arena, *paths);
        // The last byte is libFuzzer's choice of command.
        fuzz_require(bytes.size && TL_PUSH(arena, &inputs, (tl_bytes){bytes.data, bytes.size - 1}), *paths);
    }
    return inputs;
}

static size_t below(unsigned short random[3], size_t limit) {
    return (size_t)nrand48(random) % limit;
}

// Returns the new size, which is never larger.
static size_t edit(unsigned short random[3], uint8_t *bytes, size_t size) {
    static const uint64_t edges[] = {0, 1, INT8_MAX, UINT16_MAX, INT32_MAX, 1U << 31, INT64_MAX, UINT64_MAX};
    size_t at = below(random, below(random, 8) ? size : TL_MIN(size, NEAR_START));
    size_t span = 1 + below(random, TL_MIN(size - at, LONGEST_SPAN));
    size_t kind = below(random, 32), width = (size_t)1 << below(random, 4);
    if (kind == 0) return at;
    if (kind == 1) {
        memmove(bytes + at, bytes + at + span, size - at - span);
        return size - span;
    }
    if (kind < 4)
        memset(bytes + at, 0, span);
    else if (kind < 8)
        memmove(bytes + at, bytes + below(random, size - span + 1), span);
    else if (kind < 18)
        memcpy(bytes + at, &edges[below(random, TL_COUNT_OF(edges))], TL_MIN(width, size - at));
    else
        bytes[at] ^= (uint8_t)(kind < 26 ? (size_t)1 << below(random, 8) : below(random, 256));
    return size;
}

static void run_mutation(const fuzz_target *target, const input_array *inputs, unsigned long number) {
    fuzz_require(inputs->count, "an input");
    unsigned short random[3] = {(unsigned short)number, (unsigned short)(number >> 16),
                                (unsigned short)(number * 40503)};
    tl_bytes input = inputs->items[number % inputs->count];
    uint8_t *bytes = malloc(input.size + 1);
    fuzz_require(bytes, "memory");
    memcpy(bytes, input.data, input.size);
    size_t size = input.size;
    for (size_t edits = 1 + below(random, MOST_EDITS); edits && size; edits--)
        size = edit(random, bytes, size);
    fprintf(stderr, "%s: mutation %lu\n", target->name, number);
    fuzz_run(target, (tl_bytes){bytes, size}, below(random, UINT8_MAX));
    free(bytes);
}

int main(int argc, char **argv) {
    if (argc > 3 && strcmp(argv[1], "seeds") == 0) {
        for (int i = 3; i < argc; i++) cut_seeds(argv[2], argv[i]);
        return 0;
    }
    bool mutates = argc > 5 && strcmp(argv[1], "mutate") == 0;
    if (!mutates && !(argc > 3 && strcmp(argv[1], "run") == 0)) return fputs(USAGE, stderr), 2;
    const fuzz_target *target = fuzz_find_target(argv[2]);
    tl_diag diag = {0};
    tl_arena arena = tl_arena_new(&diag);
    input_array inputs = read_inputs(&arena, argv + (mutates ? 5 : 3));
    fuzz_enter_scratch();
    if (mutates) {
        unsigned long first = strtoul(argv[3], NULL, 10), count = strtoul(argv[4], NULL, 10);
        for (unsigned long i = 0; i < count; i++) run_mutation(target, &inputs, first + i);
    } else {
        for (size_t i = 0; i < inputs.count; i++) {
            fprintf(stderr, "%s: %s\n", target->name, argv[3 + i]);
            for (size_t choice = 0; choice < target->command_count; choice++)
                fuzz_run(target, inputs.items[i], choice);
        }
    }
    tl_arena_free(&arena);
    return 0;
}
