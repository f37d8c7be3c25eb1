#include "model/frame_marks.h"
#include "recorder/kernel/runtime_helpers.h"
#include "tests/unit/unit.h"

#define CODE(literal) ((tl_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})
#define ORIGIN 0x1000

static bool is_named(tl_bytes code, const char *name) {
    const char *found = tl_identify_helper(code, ORIGIN).name;
    return found && name ? strcmp(found, name) == 0 : found == name;
}

// mov rax, [rsi+8]; mov rcx, [rsi]; sub rcx, rax; cmp rdx, rcx; ja +11
#define CHECK_ROOM "\x48\x8b\x46\x08\x48\x8b\x0e\x48\x29\xc1\x48\x39\xca\x77\x0b"
// ret; jmp +0x100
#define RETURN_OR_JUMP "\xc3\xe9\x00\x01\x00\x00"

static void an_allocator_bumps_a_pointer_and_has_a_slow_path(void) {
    // add rdx, rax; mov [rax], rdi; mov [rsi+8], rdx
    tl_bytes code = CODE(CHECK_ROOM "\x48\x01\xc2\x48\x89\x38\x48\x89\x56\x08" RETURN_OR_JUMP);
    CU_ASSERT(is_named(code, TL_ALLOCATOR_SYMBOL));
    CU_ASSERT_EQUAL(tl_identify_helper(code, ORIGIN).slow_path, ORIGIN + code.size + 0x100);
    // The last store is to another field: mov [rsi+16], rdx
    CU_ASSERT(is_named(CODE(CHECK_ROOM "\x48\x01\xc2\x48\x89\x38\x48\x89\x56\x10" RETURN_OR_JUMP), NULL));
}

static void a_stub_that_prepares_a_method_restores_its_arguments(void) {
    // call; pop rdi; pop rsi; pop rdx; pop rcx; pop r8; pop r9; jmp rax
    CU_ASSERT(is_named(CODE("\xe8\0\0\0\0\x5f\x5e\x5a\x59\x41\x58\x41\x59\xff\xe0"), TL_METHOD_STUB_SYMBOL));
    // call; pop rbx; pop r12; pop rbp; ret
    CU_ASSERT(is_named(CODE("\xe8\0\0\0\0\x5b\x41\x5c\x5d\xc3"), NULL));
}

static void a_probe_of_instrumented_code_draws_random_numbers(void) {
    // shl edx, 13; shr ecx, 17; shl edx, 5; ret
    CU_ASSERT(is_named(CODE("\xc1\xe2\x0d\xc1\xe9\x11\xc1\xe2\x05\xc3"), TL_JIT_PROBE_SYMBOL));
    CU_ASSERT(is_named(CODE("\xc1\xe2\x0d\xc1\xe2\x05\xc3"), NULL));
}

static void random_bytes_are_hardly_ever_a_helper(void) {
    uint64_t seed = 3, bytes[24];
    int named = 0;
    for (int round = 0; round < 2000; round++) {
        for (size_t i = 0; i < TL_COUNT_OF(bytes); i++) bytes[i] = test_random(&seed);
        named += !is_named((tl_bytes){(const uint8_t *)bytes, sizeof bytes}, NULL);
    }
    CU_ASSERT(named < 3);
}

SUITE(runtime_helpers) {
    RUN(an_allocator_bumps_a_pointer_and_has_a_slow_path);
    RUN(a_stub_that_prepares_a_method_restores_its_arguments);
    RUN(a_probe_of_instrumented_code_draws_random_numbers);
    RUN(random_bytes_are_hardly_ever_a_helper);
}
