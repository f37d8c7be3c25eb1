#include "readers/symbols/formats/vtables.h"
#include "tests/unit/unit.h"

#include <elf.h>
#include <stdlib.h>

#define NAMES "\0_ZTV4Shop\0main\0_ZTV6Basket\0_ZTV8Imported"

typedef struct {
    Elf64_Ehdr header;
    Elf64_Shdr sections[3];
    Elf64_Sym symbols[5];
    char names[sizeof NAMES];
} small_program;

static const small_program program = {
    {{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB},
     .e_shoff = offsetof(small_program, sections),
     .e_shnum = 3},
    {{0},
     {.sh_type = SHT_SYMTAB,
      .sh_offset = offsetof(small_program, symbols),
      .sh_size = sizeof program.symbols,
      .sh_link = 2},
     {.sh_type = SHT_STRTAB, .sh_offset = offsetof(small_program, names), .sh_size = sizeof NAMES}},
    {{0},
     {.st_name = 1, .st_shndx = 1, .st_value = 0x300},
     {.st_name = 11, .st_shndx = 1, .st_value = 0x100},
     {.st_name = 16, .st_shndx = 1, .st_value = 0x200},
     {.st_name = 28, .st_shndx = SHN_UNDEF}},
    NAMES};

static void the_defined_vtables_come_in_order_of_address(void) {
    tl_vtable_array found = {0};
    CU_ASSERT_FATAL(
        tl_read_vtables(test_arena(), (tl_bytes){(const uint8_t *)&program, sizeof program}, &found));
    CU_ASSERT_FATAL(found.count == 2);
    CU_ASSERT(found.items[0].address == 0x200 && strcmp(found.items[0].name, "Basket") == 0);
    CU_ASSERT(found.items[1].address == 0x300 && strcmp(found.items[1].name, "Shop") == 0);
}

static void check_names_lie_within(size_t size, size_t changed, uint8_t value) {
    char *copy = malloc(size);
    tl_vtable_array found = {0};
    if (!copy) abort();
    memcpy(copy, &program, size);
    copy[changed] = (char)value;
    CU_ASSERT(tl_read_vtables(test_arena(), (tl_bytes){(uint8_t *)copy, size}, &found));
    TL_EACH(const tl_vtable, vtable, &found)
        CU_ASSERT(vtable->name >= copy && vtable->name + strlen(vtable->name) < copy + size);
    free(copy);
}

static void damage_never_leads_outside_the_file(void) {
    for (size_t at = 0; at < sizeof program; at++) {
        check_names_lie_within(at + 1, at, 'x');
        for (unsigned value = 0; value <= UINT8_MAX; value += 15)
            check_names_lie_within(sizeof program, at, (uint8_t)value);
    }
}

SUITE(vtables) {
    RUN(the_defined_vtables_come_in_order_of_address);
    RUN(damage_never_leads_outside_the_file);
}
