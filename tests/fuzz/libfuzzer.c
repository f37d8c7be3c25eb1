// libFuzzer's entry points, for the target that $FUZZ_TARGET names. An input's last byte picks the command.
#include "tests/fuzz/targets/targets.h"

#include <stdlib.h>

enum {
    MUTATIONS_PER_NEW_COMMAND = 6
};

static const fuzz_target *target;

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    (void)argc, (void)argv;
    target = fuzz_find_target(getenv("FUZZ_TARGET"));
    fuzz_enter_scratch();
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    if (size < 2) return LLVMFuzzerMutate(data, size, capacity);
    if (seed % MUTATIONS_PER_NEW_COMMAND == 0) {
        data[size - 1] = (uint8_t)(seed / MUTATIONS_PER_NEW_COMMAND % target->command_count);
        return size;
    }
    uint8_t choice = data[size - 1];
    size = LLVMFuzzerMutate(data, size - 1, capacity - 1);
    data[size] = choice;
    return size + 1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size) fuzz_run(target, (tl_bytes){data, size - 1}, data[size - 1]);
    return 0;
}
