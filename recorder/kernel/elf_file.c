#include "recorder/kernel/elf_file.h"

#include "base/text.h"

#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>

// From the C++ ABI, whose header is not C.
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status); // NOLINT

static void find_build_id(Elf_Data *notes, char *text) {
    GElf_Nhdr note;
    size_t name_at, id_at;
    for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name_at, &id_at));) {
        const uint8_t *bytes = notes->d_buf;
        if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof "GNU" ||
            memcmp(bytes + name_at, "GNU", sizeof "GNU") != 0 || note.n_descsz > TL_BUILD_ID_TEXT_SIZE / 2)
            continue;
        for (size_t i = 0; i < note.n_descsz; i++) snprintf(text + 2 * i, 3, "%02x", bytes[id_at + i]);
    }
}

static tl_elf_file describe(Elf *elf) {
    tl_elf_file file = {.elf = elf};
    if (elf_kind(elf) != ELF_K_ELF) tl_close_elf(&file);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file.elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
            find_build_id(elf_getdata(section, NULL), file.build_id);
    return file;
}

// The file is read rather than mapped, because a build may truncate it meanwhile.
tl_elf_file tl_open_elf(int descriptor) {
    elf_version(EV_CURRENT);
    return describe(elf_begin(descriptor, ELF_C_READ, NULL));
}

tl_elf_file tl_open_elf_image(char *bytes, size_t size) {
    elf_version(EV_CURRENT);
    return describe(elf_memory(bytes, size));
}

void tl_close_elf(tl_elf_file *file) {
    elf_end(file->elf);
    *file = (tl_elf_file){0};
}

bool tl_find_elf_code(const tl_elf_file *file, uint64_t offset, uint64_t size, tl_elf_segment *segment) {
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(file->elf, i, &header); i++) {
        if (header.p_type != PT_LOAD || !(header.p_flags & PF_X) || offset + size <= header.p_offset ||
            offset >= header.p_offset + header.p_filesz)
            continue;
        *segment = (tl_elf_segment){header.p_vaddr, header.p_offset};
        return true;
    }
    return false;
}

// Of several names for one function, users know the exported one with the fewest underscores before it.
static unsigned rank_of(const GElf_Sym *symbol, const char *name) {
    return 2 * (unsigned)strspn(name, "_") + (GELF_ST_BIND(symbol->st_info) == STB_LOCAL);
}

static int compare_symbols(const void *left, const void *right) {
    const tl_elf_symbol *a = left, *b = right;
    if (a->start != b->start) return TL_COMPARE(a->start, b->start);
    return a->rank != b->rank ? TL_COMPARE(b->rank, a->rank) : strcmp(b->name, a->name);
}

void tl_sort_elf_symbols(tl_elf_symbols *symbols) {
    TL_SORT(symbols, compare_symbols);
}

bool tl_add_elf_symbols(tl_arena *arena, const tl_elf_file *file, tl_elf_symbols *symbols) {
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header) || (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *table = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
            const char *name =
                symbol.st_shndx == SHN_UNDEF ? NULL : elf_strptr(file->elf, header.sh_link, symbol.st_name);
            if (name && *name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size &&
                !TL_PUSH(arena, symbols,
                         (tl_elf_symbol){symbol.st_value, symbol.st_size, name, rank_of(&symbol, name)}))
                return false;
        }
    }
    tl_sort_elf_symbols(symbols);
    return true;
}

const tl_elf_symbol *tl_elf_symbol_at(const tl_elf_symbols *symbols, uint64_t address) {
    const tl_elf_symbol *last = NULL;
    for (size_t step = (size_t)1 << 31, passed = 0; step; step /= 2)
        if (passed + step <= symbols->count && symbols->items[passed + step - 1].start <= address)
            last = &symbols->items[(passed += step) - 1];
    return last && address - last->start < last->size ? last : NULL;
}

const char *tl_demangle(tl_arena *arena, const char *name) {
    char *plain = tl_starts_with(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    const char *copy = plain ? tl_copy_string(arena, plain) : tl_copy(arena, name, strcspn(name, "@"));
    free(plain);
    return copy;
}
