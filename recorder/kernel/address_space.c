#include "recorder/kernel/address_space.h"

#include "recorder/kernel/runtime_helpers.h"
#include "recorder/kernel/unwind/code_walk.h"
#include "recorder/kernel/unwind/eh_frame.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define DELETED " (deleted)"

struct tl_mapped_file {
    const char *path;
    uint64_t inode;
    int descriptor, debug_descriptor; // -1 for none.
    bool is_examined;
    tl_elf_file elf, debug;
    Dwarf_CFI *unwind_table;
    tl_elf_symbols symbols;
};

tl_address_space tl_open_address_space(tl_arena *arena, const tl_process *process) {
    return (tl_address_space){.arena = arena,
                              .pid = process->pid,
                              .live_stacks = {.arena = arena, .pid = process->pid},
                              .root = tl_open_process_root(process),
                              .memory = open(tl_proc_file(process->pid, "mem").text, O_RDONLY | O_CLOEXEC)};
}

static void close_if_open(int descriptor) {
    if (descriptor >= 0) close(descriptor);
}

void tl_close_address_space(tl_address_space *space) {
    TL_EACH(tl_mapped_file *, file, &space->files) {
        dwarf_cfi_end((*file)->unwind_table);
        tl_close_elf(&(*file)->elf);
        tl_close_elf(&(*file)->debug);
        close_if_open((*file)->descriptor);
        close_if_open((*file)->debug_descriptor);
    }
    close_if_open(space->root);
    close_if_open(space->memory);
}

static int keep_if_regular(int descriptor) {
    struct stat status;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) return descriptor;
    close_if_open(descriptor);
    return -1;
}

static int open_in(int root, const char *path) {
    return path ? keep_if_regular(tl_open_in_root(root, path, O_RDONLY | O_NONBLOCK)) : -1;
}

// The runtime keeps compiled code in a file without a name. Unlike the process's memory, that can be read
// without the right to debug it, and after it has ended.
static int open_nameless_file(const tl_address_space *space, const char *path, uint64_t inode) {
    DIR *descriptors = opendir(tl_proc_file(space->pid, "fd").text);
    int found = -1;
    char target[256];
    for (const struct dirent *entry; found < 0 && descriptors && (entry = readdir(descriptors));) {
        struct stat status;
        ssize_t size = readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target);
        if (size == (ssize_t)strlen(path) && memcmp(target, path, (size_t)size) == 0 &&
            fstatat(dirfd(descriptors), entry->d_name, &status, 0) == 0 && status.st_ino == inode)
            found = openat(dirfd(descriptors), entry->d_name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    }
    if (descriptors) closedir(descriptors);
    return keep_if_regular(found);
}

// A file is opened as soon as it is mapped, while its path still leads to the same build.
static tl_mapped_file *file_for(tl_address_space *space, const char *path, uint64_t inode) {
    TL_EACH(tl_mapped_file *, known, &space->files) {
        if ((*known)->inode == inode && strcmp((*known)->path, path) == 0) return *known;
    }
    tl_mapped_file *file = TL_NEW(space->arena, tl_mapped_file, 1);
    const char *copy = tl_copy_string(space->arena, path);
    if (!file || !copy || !TL_PUSH(space->arena, &space->files, file)) return NULL;
    *file = (tl_mapped_file){.path = copy, .inode = inode, .descriptor = -1, .debug_descriptor = -1};
    if (inode)
        file->descriptor =
            tl_ends_with(path, DELETED) ? open_nameless_file(space, path, inode) : open_in(space->root, path);
    return file;
}

// How many mappings end at or before the address.
static size_t mappings_before(const tl_address_space *space, uint64_t address) {
    size_t before = 0;
    for (size_t left = space->mappings.count; left;) {
        size_t half = left / 2;
        bool is_before = space->mappings.items[before + half].end <= address;
        before += is_before ? half + 1 : 0;
        left = is_before ? left - half - 1 : half;
    }
    return before;
}

static bool shows_same_bytes(const tl_code_mapping *a, const tl_code_mapping *b) {
    return a->file == b->file && (!a->file->inode || a->start - a->offset == b->start - b->offset);
}

bool tl_add_code_mapping(tl_address_space *space, tl_code_mapping mapping, uint64_t inode) {
    if (mapping.start >= mapping.end) return true;
    if (!(mapping.file = file_for(space, mapping.path, inode)) ||
        !TL_RESERVE(space->arena, &space->mappings, 2))
        return false;
    mapping.path = mapping.file->path;
    mapping.id = ++space->last_id;
    tl_code_mapping *all = space->mappings.items, pieces[3];
    size_t first = mappings_before(space, mapping.start), after = first, count = 0;
    for (; after < space->mappings.count && all[after].start < mapping.end; after++) {
        bool is_same = shows_same_bytes(&all[after], &mapping);
        if (is_same && all[after].start <= mapping.start && all[after].end >= mapping.end) return true;
        space->code_was_replaced |= !is_same;
    }
    if (after > first && all[first].start < mapping.start) {
        pieces[count] = all[first];
        pieces[count++].end = mapping.start;
    }
    pieces[count++] = mapping;
    if (after > first && all[after - 1].end > mapping.end) {
        pieces[count] = all[after - 1];
        pieces[count].offset += mapping.end - pieces[count].start;
        pieces[count++].start = mapping.end;
    }
    memmove(all + first + count, all + after, (space->mappings.count - after) * sizeof *all);
    memcpy(all + first, pieces, count * sizeof *all);
    space->mappings.count += count - (after - first);
    return true;
}

// "7f0000000000-7f0000001000 r-xp 00002000 fe:00 4711     /usr/lib/libc.so.6"
static bool add_listed_mapping(tl_address_space *space, char *line) {
    tl_code_mapping mapping = {.start = strtoull(line, &line, 16)};
    mapping.end = strtoull(line + (*line == '-'), &line, 16);
    if (strlen(line) < sizeof " r-xp" || line[3] != 'x') return true;
    mapping.offset = strtoull(line + strlen(" r-xp"), &line, 16);
    line += strspn(line, " ");
    uint64_t inode = strtoull(line + strcspn(line, " "), &line, 10);
    mapping.path = line + strspn(line, " ");
    return tl_add_code_mapping(space, mapping, inode);
}

bool tl_read_code_mappings(tl_address_space *space) {
    tl_arena scratch = tl_arena_new(space->arena->diag);
    char *list = tl_read_kernel_file(&scratch, tl_proc_file(space->pid, "maps").text, NULL), *rest;
    for (char *line = list ? strtok_r(list, "\n", &rest) : NULL; line && add_listed_mapping(space, line);)
        line = strtok_r(NULL, "\n", &rest);
    tl_arena_free(&scratch);
    return tl_ok(space->arena->diag);
}

const tl_code_mapping *tl_code_mapping_at(const tl_address_space *space, uint64_t address) {
    size_t index = mappings_before(space, address);
    return index < space->mappings.count && space->mappings.items[index].start <= address
               ? &space->mappings.items[index]
               : NULL;
}

// Every process has the same one, so ours will do.
static tl_elf_file open_vdso(tl_arena *arena) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR); // NOLINT
    size_t size = header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;
    char *copy = header ? tl_copy(arena, header, size) : NULL;
    return copy ? tl_open_elf_image(copy, size) : (tl_elf_file){0};
}

// Takes over the descriptor, which may be -1.
static bool use_debug_file(tl_mapped_file *file, int descriptor) {
    if (descriptor < 0) return false;
    file->debug = tl_open_elf(descriptor);
    if (strcmp(file->debug.build_id, file->elf.build_id) == 0) {
        file->debug_descriptor = descriptor;
        return true;
    }
    tl_close_elf(&file->debug);
    close(descriptor);
    return false;
}

// Where dotnet-symbol, a build and a distribution put the symbols that were stripped from a file.
static void open_debug_file(tl_address_space *space, tl_mapped_file *file) {
    static const char *const endings[] = {".dbg", ".debug", ""};
    tl_arena *arena = space->arena;
    const char *id = file->elf.build_id, *path;
    if (strlen(id) < 2) return;
    for (const char *const *ending = endings; ending < endings + TL_COUNT_OF(endings); ending++) {
        TL_EACH(const char *const, folder, &space->symbol_folders) {
            path = tl_format(arena, "%s/%s%s", *folder, tl_base_name(file->path), *ending);
            if (path && use_debug_file(file, keep_if_regular(open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC))))
                return;
        }
        path = **ending ? tl_format(arena, "%s%s", file->path, *ending)
                        : tl_format(arena, "/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2);
        if (use_debug_file(file, open_in(space->root, path))) return;
    }
}

static void examine(tl_address_space *space, tl_mapped_file *file) {
    file->is_examined = true;
    if (file->descriptor >= 0) file->elf = tl_open_elf(file->descriptor);
    if (strcmp(file->path, "[vdso]") == 0) file->elf = open_vdso(space->arena);
    if (!file->elf.elf) return;
    file->unwind_table = dwarf_getcfi_elf(file->elf.elf);
    open_debug_file(space, file);
    if (tl_add_elf_symbols(space->arena, &file->elf, &file->symbols) &&
        tl_add_elf_symbols(space->arena, &file->debug, &file->symbols))
        tl_add_helper_symbols(space->arena, &file->elf, file->descriptor, &file->symbols);
}

bool tl_find_native_place(tl_address_space *space, const tl_code_mapping *mapping, uint64_t address,
                          tl_native_place *place) {
    tl_mapped_file *file = mapping->file;
    if (!file->is_examined) examine(space, file);
    if (!tl_find_elf_code(&file->elf, mapping->offset, mapping->end - mapping->start, &place->segment))
        return false;
    place->build_id = file->elf.build_id;
    place->bias = mapping->start - mapping->offset + place->segment.offset - place->segment.address;
    place->symbol = tl_elf_symbol_at(&file->symbols, address - place->bias);
    return true;
}

static size_t read_code(void *context, uint64_t address, uint8_t *bytes, size_t size) {
    const tl_address_space *space = context;
    const tl_code_mapping *mapping = tl_code_mapping_at(space, address);
    if (!mapping) return 0;
    ssize_t got = mapping->file->descriptor >= 0 ? pread(mapping->file->descriptor, bytes, size,
                                                         (off_t)(address - mapping->start + mapping->offset))
                                                 : pread(space->memory, bytes, size, (off_t)address);
    return got > 0 ? (size_t)got : 0;
}

// The copy has a page to itself, and opens with a lone `ret` that marks its start, and padding.
bool tl_is_write_barrier(tl_address_space *space, const tl_code_mapping *mapping) {
    static const uint8_t opening[] = {0xc3, 0x66};
    uint8_t bytes[sizeof opening];
    return mapping->end - mapping->start == (uint64_t)sysconf(_SC_PAGESIZE) &&
           read_code(space, mapping->start, bytes, sizeof bytes) == sizeof bytes &&
           memcmp(bytes, opening, sizeof bytes) == 0;
}

tl_unwind_rule tl_find_unwind_rule(tl_address_space *space, const tl_code_mapping *mapping,
                                   const tl_native_place *place, uint64_t address, bool is_return) {
    tl_unwind_rule rule = {0};
    if (place) rule = tl_eh_frame_rule(mapping->file->unwind_table, address - place->bias - is_return);
    return rule.kind ? rule : tl_walk_code((tl_code_source){read_code, space}, address, is_return);
}
