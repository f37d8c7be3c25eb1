#include "recorder/kernel/elf_file.h"
#include "recorder/kernel/unwind/code_walk.h"
#include "recorder/kernel/unwind/eh_frame.h"
#include "recorder/kernel/unwind/instruction.h"
#include "recorder/kernel/unwind/unwinder.h"
#include "tests/unit/unit.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define CODE(literal) ((tl_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})
#define ORIGIN 0x1000

static size_t read_bytes(void *context, uint64_t address, uint8_t *bytes, size_t size) {
    const tl_bytes *code = context;
    if (address - ORIGIN >= code->size) return 0;
    size = TL_MIN(size, code->size - (address - ORIGIN));
    memcpy(bytes, code->data + (address - ORIGIN), size);
    return size;
}

static tl_unwind_rule walk(tl_bytes code, size_t offset) {
    return tl_walk_code((tl_code_source){read_bytes, &code}, ORIGIN + offset, false);
}

static bool is_place(tl_stack_place place, tl_base_register base, int32_t offset) {
    return place.base == base && (!base || place.offset == offset);
}

// `bp_at` is -1 when rbp is not saved.
static bool is_rule(tl_unwind_rule rule, tl_base_register base, int32_t return_at, int32_t bp_at) {
    return rule.kind == TL_RULE_CALL && is_place(rule.return_address, base, return_at) &&
           is_place(rule.saved_bp, bp_at < 0 ? TL_BASE_NONE : base, bp_at);
}

static void a_prolog_and_an_epilog_are_followed_step_by_step(void) {
    // push rbp; push rbx; sub rsp, 24; lea rbp, [rsp+32]; call; add rsp, 24; pop rbx; pop rbp; ret
    tl_bytes code =
        CODE("\x55\x53\x48\x83\xec\x18\x48\x8d\x6c\x24\x20\xe8\0\0\0\0\x48\x83\xc4\x18\x5b\x5d\xc3");
    const int expected[][3] = {{0, 0, -1},   {1, 8, 0},   {2, 16, 8}, {6, 40, 32},
                               {16, 40, 32}, {20, 16, 8}, {21, 8, 0}, {22, 0, -1}};
    for (size_t i = 0; i < TL_COUNT_OF(expected); i++)
        CU_ASSERT(is_rule(walk(code, expected[i][0]), TL_BASE_SP, expected[i][1], expected[i][2]));
}

static void a_frame_of_varying_size_is_found_from_rbp(void) {
    // sub rsp, rax; lea rsp, [rbp-8]; pop rbx; pop rbp; ret
    CU_ASSERT(is_rule(walk(CODE("\x48\x29\xc4\x48\x8d\x65\xf8\x5b\x5d\xc3"), 0), TL_BASE_BP, 8, 0));
    CU_ASSERT(is_rule(walk(CODE("\xc9\xc3"), 0), TL_BASE_BP, 8, 0));
    CU_ASSERT_EQUAL(walk(CODE("\x48\x29\xc4\xc3"), 0).kind, TL_RULE_UNKNOWN);
}

static void loops_throws_and_switches_are_passed_by(void) {
    // je +2; jmp back; je +1; int3; je +5; add rcx, rdx; jmp rcx; pop rcx; ret
    CU_ASSERT(is_rule(walk(CODE("\x74\x02\xeb\xfc\x74\x01\xcc\x74\x05\x48\x03\xca\xff\xe1\x59\xc3"), 0),
                      TL_BASE_SP, 8, -1));
    CU_ASSERT(is_rule(walk(CODE("\xff\x25\0\0\0\0"), 0), TL_BASE_SP, 0, -1)); // A stub's jump.
    CU_ASSERT_EQUAL(walk(CODE("\xeb\xfe"), 0).kind, TL_RULE_UNKNOWN);
    CU_ASSERT_EQUAL(walk(CODE("\x90\x48\x83"), 0).kind, TL_RULE_UNKNOWN);
}

static void a_jump_straight_after_a_call_is_no_tail_call(void) {
    // jne +7; call; jmp rax; pop rcx; ret
    tl_bytes code = CODE("\x75\x07\xe8\0\0\0\0\xff\xe0\x59\xc3");
    CU_ASSERT(is_rule(walk(code, 0), TL_BASE_SP, 8, -1));
    CU_ASSERT_EQUAL(tl_walk_code((tl_code_source){read_bytes, &code}, ORIGIN + 7, true).kind,
                    TL_RULE_UNKNOWN);
    CU_ASSERT(is_rule(walk(code, 7), TL_BASE_SP, 0, -1));
}

static void any_bytes_can_be_walked(void) {
    uint64_t seed = 8, bytes[64];
    for (int round = 0; round < 2000; round++) {
        for (size_t i = 0; i < TL_COUNT_OF(bytes); i++) bytes[i] = test_random(&seed);
        tl_unwind_rule rule = walk((tl_bytes){(const uint8_t *)bytes, sizeof bytes}, 0);
        CU_ASSERT_FATAL(rule.kind == TL_RULE_UNKNOWN || rule.return_address.base != TL_BASE_NONE);
    }
}

#ifdef HAS_ZYDIS
#include <Zydis/Zydis.h>

// Leaves out what only a kernel may run, and the extensions of processors that .NET does not run on.
static bool can_be_in_a_program(const ZydisDecodedInstruction *instruction) {
    ZydisISAExt extension = instruction->meta.isa_ext;
    return !(instruction->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) && extension != ZYDIS_ISA_EXT_VTX &&
           instruction->encoding != ZYDIS_INSTRUCTION_ENCODING_3DNOW &&
           instruction->encoding != ZYDIS_INSTRUCTION_ENCODING_XOP &&
           instruction->encoding != ZYDIS_INSTRUCTION_ENCODING_MVEX && extension != ZYDIS_ISA_EXT_KNC &&
           extension != ZYDIS_ISA_EXT_KNCV && extension != ZYDIS_ISA_EXT_PADLOCK;
}

static void instruction_lengths_agree_with_zydis(void) {
    const char *const starts[] = {"",         "\x48",     "\x66",     "\x67",         "\x0f",
                                  "\x66\x0f", "\xf2\x0f", "\xf3\x0f", "\x66\x0f\x38", "\x66\x0f\x3a",
                                  "\xc4",     "\xc5",     "\x62"};
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    uint64_t seed = 5;
    size_t compared = 0, differing = 0;
    for (size_t round = 0; round < 1000000; round++) {
        uint64_t bytes[] = {test_random(&seed), test_random(&seed)};
        const char *start = starts[round % TL_COUNT_OF(starts)];
        memcpy(bytes, start, strlen(start));
        ZydisDecodedInstruction theirs;
        if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, sizeof bytes, &theirs)) ||
            !can_be_in_a_program(&theirs))
            continue;
        compared++;
        differing += tl_decode_instruction(tl_cursor_of(bytes, sizeof bytes)).size != theirs.length;
    }
    CU_ASSERT(compared > 400000);
    CU_ASSERT_EQUAL(differing, 0);
}
#endif

#ifdef __x86_64__
static size_t read_file(void *context, uint64_t address, uint8_t *bytes, size_t size) {
    ssize_t got = pread(*(const int *)context, bytes, size, (off_t)address);
    return got > 0 ? (size_t)got : 0;
}

// The compiler's own tables for libc are the reference. They differ only where a call never returns.
static void the_walk_agrees_with_the_unwind_tables_of_libc(void) {
    Dl_info libc;
    CU_ASSERT_FATAL(dladdr(dlsym(RTLD_DEFAULT, "getppid"), &libc));
    int descriptor = open(libc.dli_fname, O_RDONLY);
    tl_elf_file file = tl_open_elf(descriptor);
    tl_elf_symbols symbols = {0};
    tl_elf_segment segment = {0};
    CU_ASSERT_FATAL(tl_add_elf_symbols(test_arena(), &file, &symbols) &&
                    tl_find_elf_code(&file, 0, 1 << 30, &segment));
    Dwarf_CFI *table = dwarf_getcfi_elf(file.elf);
    size_t compared = 0, agreed = 0;
    for (size_t i = 0; i < symbols.count; i += 5) {
        const tl_elf_symbol *symbol = &symbols.items[i];
        CU_ASSERT_EQUAL(tl_elf_symbol_at(&symbols, symbol->start)->start, symbol->start);
        uint64_t at = symbol->start;
        for (unsigned size = 1; size && at < symbol->start + symbol->size; at += size) {
            uint8_t bytes[TL_LONGEST_INSTRUCTION];
            uint64_t offset = at - segment.address + segment.offset;
            tl_instruction next = tl_decode_instruction(
                tl_cursor_of(bytes, read_file(&descriptor, offset, bytes, sizeof bytes)));
            size = next.size;
            tl_unwind_rule ours = tl_walk_code((tl_code_source){read_file, &descriptor}, offset, false),
                           theirs = tl_eh_frame_rule(table, at);
            bool is_padding = next.opcode == TL_ESCAPED + 0x1f || next.opcode == 0x90;
            if (is_padding || ours.return_address.base != TL_BASE_SP ||
                theirs.return_address.base != TL_BASE_SP)
                continue;
            compared++;
            agreed += ours.return_address.offset == theirs.return_address.offset;
        }
        CU_ASSERT_EQUAL(at, symbol->start + symbol->size);
    }
    CU_ASSERT(compared > 5000 && agreed > compared * 0.98);
    dwarf_cfi_end(table);
    tl_close_elf(&file);
    close(descriptor);
}
#endif

static void native_names_are_demangled(void) {
    CU_ASSERT_STRING_EQUAL(tl_demangle(test_arena(), "_ZN3WKS7gc_heap10mark_phaseEi"),
                           "WKS::gc_heap::mark_phase(int)");
    CU_ASSERT_STRING_EQUAL(tl_demangle(test_arena(), "memcpy@@GLIBC_2.14"), "memcpy");
}

// Code of each kind is one address.
enum {
    FRAMED = 0x1000,
    FRAMELESS,
    ENDLESS,
    NATIVE,
    SIGNAL,
    START,
    SP = 0x8000
};

static tl_code_facts describe(void *context, uint64_t address, bool is_return) {
    (void)context, (void)is_return;
    const tl_unwind_rule framed = {TL_RULE_CALL, {TL_BASE_BP, 8}, {TL_BASE_BP, 0}};
    const tl_code_facts facts[] = {{true, false, framed},
                                   {true, false, {TL_RULE_CALL, {TL_BASE_SP, 0}, {0}}},
                                   {true, false, {0}},
                                   {true, true, framed},
                                   {true, true, {.kind = TL_RULE_SIGNAL}},
                                   {true, true, {.kind = TL_RULE_OUTERMOST}}};
    return address - FRAMED < TL_COUNT_OF(facts) ? facts[address - FRAMED] : (tl_code_facts){0};
}

#define WORDS(...)                                                                                           \
    ((tl_bytes){(const uint8_t *)(const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__})})

static bool unwinds_to(tl_thread_state state, tl_bytes expected) {
    tl_unwound_stack stack;
    tl_unwind(&state, (tl_code_guide){describe, NULL, NULL}, &stack);
    return stack.depth * sizeof *stack.frames == expected.size &&
           memcmp(stack.frames, expected.data, expected.size) == 0;
}

static void the_kernels_chain_takes_over_where_the_copy_ends(void) {
    tl_thread_state state = {FRAMELESS,
                             SP,
                             SP + 8,
                             WORDS(FRAMED, SP + 0x100, FRAMED),
                             WORDS(FRAMELESS, FRAMED, FRAMELESS, FRAMED, NATIVE, NATIVE, NATIVE, 0),
                             false};
    CU_ASSERT(unwinds_to(state, WORDS(FRAMELESS, FRAMED, FRAMED, TL_FRAME_POINTERS_MARK, FRAMELESS,
                                      TL_MISSING_MARK, FRAMED, NATIVE, NATIVE, NATIVE)));
    state.chain.size = 3 * sizeof(uint64_t);
    state.chain_is_cut = true;
    CU_ASSERT(
        unwinds_to(state, WORDS(FRAMELESS, FRAMED, FRAMED, TL_FRAME_POINTERS_MARK, FRAMELESS, TL_CUT_MARK)));
}

static tl_bytes read_live_stack(void *context, uint64_t address) {
    tl_cursor cursor = tl_cursor_from(*(const tl_bytes *)context, address - SP);
    return tl_rest(&cursor);
}

static bool live_stack_gives(tl_bytes live, tl_bytes expected) {
    tl_thread_state state = {FRAMED, SP, SP, {0}, WORDS(FRAMED, FRAMELESS, NATIVE, NATIVE, NATIVE, 0), false};
    tl_unwound_stack stack;
    tl_unwind(&state, (tl_code_guide){describe, &live, read_live_stack}, &stack);
    return stack.depth * sizeof *stack.frames == expected.size &&
           memcmp(stack.frames, expected.data, expected.size) == 0;
}

static void a_caller_that_the_chain_skips_is_found_in_the_live_stack(void) {
    CU_ASSERT(
        live_stack_gives(WORDS(SP + 24, FRAMELESS, FRAMED, 0, NATIVE),
                         WORDS(FRAMED, TL_FRAME_POINTERS_MARK, FRAMELESS, FRAMED, NATIVE, NATIVE, NATIVE)));
    // The thread has moved on: these frames do not lead to the chain's next.
    CU_ASSERT(live_stack_gives(
        WORDS(SP + 24, FRAMELESS, FRAMED, 0, START),
        WORDS(FRAMED, TL_FRAME_POINTERS_MARK, FRAMELESS, TL_MISSING_MARK, NATIVE, NATIVE, NATIVE)));
}

static void code_that_never_returns_is_left_by_its_frame_pointer(void) {
    CU_ASSERT(unwinds_to((tl_thread_state){ENDLESS, SP, SP, WORDS(0, START), {0}, false},
                         WORDS(ENDLESS, TL_FRAME_POINTERS_MARK, START)));
    CU_ASSERT(unwinds_to((tl_thread_state){ENDLESS, SP, 7, WORDS(0, START), {0}, false},
                         WORDS(ENDLESS, TL_CUT_MARK)));
}

static void a_signal_handler_leads_to_what_it_interrupted(void) {
    uint64_t stack[24] = {[15] = 0, [20] = SP + 23 * 8, [21] = FRAMELESS, [23] = START};
    CU_ASSERT(unwinds_to((tl_thread_state){SIGNAL, SP, 0, {(const uint8_t *)stack, sizeof stack}, {0}, false},
                         WORDS(SIGNAL, FRAMELESS + 1, START)));
}

SUITE(unwind) {
    RUN(a_prolog_and_an_epilog_are_followed_step_by_step);
    RUN(a_frame_of_varying_size_is_found_from_rbp);
    RUN(loops_throws_and_switches_are_passed_by);
    RUN(a_jump_straight_after_a_call_is_no_tail_call);
    RUN(any_bytes_can_be_walked);
#ifdef HAS_ZYDIS
    RUN(instruction_lengths_agree_with_zydis);
#endif
#ifdef __x86_64__
    RUN(the_walk_agrees_with_the_unwind_tables_of_libc);
#endif
    RUN(native_names_are_demangled);
    RUN(the_kernels_chain_takes_over_where_the_copy_ends);
    RUN(a_caller_that_the_chain_skips_is_found_in_the_live_stack);
    RUN(code_that_never_returns_is_left_by_its_frame_pointer);
    RUN(a_signal_handler_leads_to_what_it_interrupted);
}
