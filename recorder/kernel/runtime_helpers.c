#include "recorder/kernel/runtime_helpers.h"

#include "model/frame_marks.h"
#include "recorder/kernel/unwind/instruction.h"

#include <gelf.h>
#include <unistd.h>

enum {
    LARGEST_HELPER = 320,
    LARGEST_ALLOCATOR = 192,
    WINDOW_SIZE = 64 << 10,
    WORD = 8,
    RSP = 4,
    RBP = 5,
    // Opcodes, and the extensions that tell shifts apart.
    SUBTRACT = 0x29,
    SUBTRACT_FROM_REGISTER = 0x2b,
    STORE = 0x89,
    LOAD = 0x8b,
    SHIFT = 0xc1,
    SHIFT_LEFT = 4,
    SHIFT_RIGHT = 5,
    POP = 0x58,
    JUMP = 0xe9,
    SHORT_JUMP = 0xeb,
    RETURN = 0xc3,
};

// A word in memory, relative to a register.
typedef struct {
    bool is_set;
    unsigned base;
    int32_t offset;
} field;

typedef struct {
    field loaded_from[TL_NO_REGISTER]; // By register.
    unsigned initialised;              // The registers, as bits, through which a first word was stored.
    unsigned advanced;                 // Those whose field was stored to after they were loaded from it.
    unsigned popped;
    unsigned shifts; // How many of xorshift's three have been seen.
    bool subtracts, returns;
    uint64_t exit; // The first jump out of the function.
} observations;

static bool is_field_access(const tl_instruction *next) {
    return next->is_wide && next->is_memory && !next->has_index && next->operand != TL_NO_REGISTER &&
           next->operand != RSP && next->operand != RBP;
}

static void observe_field(observations *seen, const tl_instruction *next) {
    field accessed = {true, next->operand, next->displacement};
    if (next->opcode == LOAD) seen->loaded_from[next->reg] = accessed;
    if (next->opcode != STORE) return;
    if (!accessed.offset) seen->initialised |= 1U << accessed.base;
    for (unsigned reg = 0; reg < TL_NO_REGISTER; reg++) {
        field source = seen->loaded_from[reg];
        if (source.is_set && source.base == accessed.base && source.offset == accessed.offset)
            seen->advanced |= 1U << reg;
    }
}

// The probes of instrumented code decide at random what to count, with Marsaglia's 32-bit xorshift.
static void observe_shift(observations *seen, const tl_instruction *next) {
    static const struct {
        unsigned direction;
        int32_t distance;
    } xorshift[] = {{SHIFT_LEFT, 13}, {SHIFT_RIGHT, 17}, {SHIFT_LEFT, 5}};
    if (seen->shifts < TL_COUNT_OF(xorshift) && (next->reg & 7) == xorshift[seen->shifts].direction &&
        next->immediate == xorshift[seen->shifts].distance)
        seen->shifts++;
}

static bool is_jump(unsigned opcode) {
    return opcode == JUMP || opcode == SHORT_JUMP || opcode >> 4 == 0x7 ||
           opcode >> 4 == (TL_ESCAPED + 0x80) >> 4;
}

static observations observe(tl_bytes code, uint64_t address) {
    observations seen = {0};
    for (size_t at = 0; at < code.size;) {
        tl_instruction next = tl_decode_instruction(tl_cursor_from(code, at));
        if (!next.size) break;
        at += next.size;
        if (is_field_access(&next)) observe_field(&seen, &next);
        if (next.opcode == SHIFT) observe_shift(&seen, &next);
        if (next.opcode >> 3 == POP >> 3) seen.popped |= 1U << next.reg;
        seen.subtracts |= next.is_wide && (next.opcode == SUBTRACT || next.opcode == SUBTRACT_FROM_REGISTER);
        seen.returns |= next.opcode == RETURN;
        uint64_t target = at + (uint64_t)(int64_t)next.immediate;
        if (is_jump(next.opcode) && target >= code.size && !seen.exit) seen.exit = address + target;
    }
    return seen;
}

// An allocator loads the thread's next free address, and subtracts it from the limit. If there is room, it
// puts a type there, moves the address on and returns. If not, it jumps away.
static bool bumps_pointer(const observations *seen) {
    return seen->initialised & seen->advanced && seen->subtracts && seen->returns && seen->exit;
}

tl_runtime_helper tl_identify_helper(tl_bytes code, uint64_t address) {
    // rcx, rdx, rsi, rdi, r8 and r9. No compiler saves these around a call.
    const unsigned argument_registers = 1 << 1 | 1 << 2 | 1 << 6 | 1 << 7 | 1 << 8 | 1 << 9;
    observations seen = observe(code, address);
    if (code.size <= LARGEST_ALLOCATOR && bumps_pointer(&seen))
        return (tl_runtime_helper){TL_ALLOCATOR_SYMBOL, seen.exit};
    if ((seen.popped & argument_registers) == argument_registers)
        return (tl_runtime_helper){.name = TL_METHOD_STUB_SYMBOL};
    return (tl_runtime_helper){.name = seen.shifts == 3 ? TL_JIT_PROBE_SYMBOL : NULL};
}

// The runtime's library exports this for debuggers, and so does a single-file app that holds the runtime.
static bool holds_runtime(const tl_elf_file *file) {
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM) continue;
        Elf_Data *table = elf_getdata(section, NULL);
        for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
            const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
            if (name && symbol.st_shndx != SHN_UNDEF && strcmp(name, "g_dacTable") == 0) return true;
        }
    }
    return false;
}

static bool find_segment(const tl_elf_file *file, uint32_t type, uint32_t flags, GElf_Phdr *header) {
    for (int i = 0; gelf_getphdr(file->elf, i, header); i++)
        if (header->p_type == type && (header->p_flags & flags) == flags) return true;
    return false;
}

// The index of the unwind tables, .eh_frame_hdr, lists where each function starts, in order.
static bool list_function_starts(tl_arena *scratch, const tl_elf_file *file, int descriptor,
                                 tl_i64_array *starts) {
    const uint32_t usual_encodings = 0x3b031b01; // Version 1, with 32-bit offsets from the index's start.
    const uint64_t largest_index = 16 << 20;
    GElf_Phdr index;
    if (!find_segment(file, PT_GNU_EH_FRAME, 0, &index) || index.p_filesz > largest_index) return true;
    uint8_t *bytes = TL_BLOCK(scratch, uint8_t, index.p_filesz);
    if (!bytes) return false;
    ssize_t size = pread(descriptor, bytes, index.p_filesz, (off_t)index.p_offset);
    tl_cursor cursor = tl_cursor_of(bytes, size > 0 ? (size_t)size : 0);
    if (tl_read_u32(&cursor) != usual_encodings) return true;
    tl_read_u32(&cursor); // Where the tables are.
    for (uint32_t left = tl_read_u32(&cursor); left && tl_left(&cursor) >= WORD; left--) {
        if (!TL_PUSH(scratch, starts, (int64_t)(index.p_vaddr + (uint64_t)(int64_t)tl_read_i32(&cursor))))
            return false;
        tl_read_u32(&cursor); // Where its entry is.
    }
    return true;
}

typedef struct {
    int descriptor;
    GElf_Phdr code;
    tl_i64_array starts;
    const char **names; // By function.
    uint64_t window_start;
    size_t window_size;
    uint8_t *window;
} helper_search;

static uint64_t size_of(const helper_search *search, size_t function) {
    return (uint64_t)search->starts.items[function + 1] - (uint64_t)search->starts.items[function];
}

// Empty if it cannot be read.
static tl_bytes read_function(helper_search *search, uint64_t start, uint64_t size) {
    uint64_t offset = start - search->window_start;
    if (offset > search->window_size || search->window_size - offset < size) {
        ssize_t got = pread(search->descriptor, search->window, WINDOW_SIZE,
                            (off_t)(start - search->code.p_vaddr + search->code.p_offset));
        search->window_start = start;
        search->window_size = got > 0 ? (size_t)got : 0;
        offset = 0;
    }
    return (tl_bytes){search->window + offset, TL_MIN(size, search->window_size - offset)};
}

static void identify_all(helper_search *search) {
    const int64_t *starts = search->starts.items;
    for (size_t i = 0; i + 1 < search->starts.count; i++) {
        uint64_t start = (uint64_t)starts[i], size = size_of(search, i);
        if (size > LARGEST_HELPER) continue;
        tl_runtime_helper helper = tl_identify_helper(read_function(search, start, size), start);
        if (helper.name) search->names[i] = helper.name;
        size_t up_to = tl_count_up_to(starts, search->starts.count, (int64_t)helper.slow_path);
        if (up_to && starts[up_to - 1] == (int64_t)helper.slow_path) search->names[up_to - 1] = helper.name;
    }
}

// A function that has a symbol of its own keeps it.
static bool add_symbols(tl_arena *arena, const helper_search *search, tl_elf_symbols *symbols) {
    const size_t known = symbols->count;
    for (size_t i = 0; i + 1 < search->starts.count; i++) {
        tl_elf_symbol symbol = {
            .start = (uint64_t)search->starts.items[i], .size = size_of(search, i), .name = search->names[i]};
        if (symbol.name && !tl_elf_symbol_at(&(tl_elf_symbols){symbols->items, known, known}, symbol.start) &&
            !TL_PUSH(arena, symbols, symbol))
            return false;
    }
    tl_sort_elf_symbols(symbols);
    return true;
}

bool tl_add_helper_symbols(tl_arena *arena, const tl_elf_file *file, int descriptor,
                           tl_elf_symbols *symbols) {
    tl_arena scratch = tl_arena_new(arena->diag);
    helper_search search = {.descriptor = descriptor};
    if (!holds_runtime(file) || !find_segment(file, PT_LOAD, PF_X, &search.code)) return true;
    bool ok = list_function_starts(&scratch, file, descriptor, &search.starts) &&
              (search.names = TL_NEW(&scratch, const char *, search.starts.count)) &&
              (search.window = TL_BLOCK(&scratch, uint8_t, WINDOW_SIZE));
    if (ok) identify_all(&search);
    ok = ok && add_symbols(arena, &search, symbols);
    tl_arena_free(&scratch);
    return ok;
}
