#include "recorder/process/process.h"

#include "base/os/strings.h"
#include "recorder/os/system.h"

const char *tl_hosted_assembly(const tl_string_array *arguments) {
    for (size_t i = 1; i < arguments->count; i++) {
        const char *word = arguments->items[i];
        if (tl_ends_with_any_case(word, ".dll") || tl_ends_with_any_case(word, ".exe")) return word;
        if (tl_starts_with(word, "--") && strcmp(word + strlen("--"), "diagnostics") != 0)
            i++; // The host's options take a value.
        else if (word[0] != '-' && strcmp(word, "exec") != 0)
            break;
    }
    return NULL;
}

static size_t length_of_program_name(const char *name) {
    return strlen(name) - (tl_ends_with_any_case(name, tl_program_ending) ? strlen(tl_program_ending) : 0);
}

bool tl_is_dotnet_host(const char *path) {
    const char *name = tl_base_name(path);
    return length_of_program_name(name) == strlen("dotnet") && tl_starts_with(name, "dotnet");
}

const char *tl_name_of_process(tl_arena *arena, const tl_string_array *arguments) {
    const char *name = arguments->count ? tl_base_name(arguments->items[0]) : "";
    const char *assembly = tl_is_dotnet_host(name) ? tl_hosted_assembly(arguments) : NULL;
    if (!assembly) return tl_copy(arena, name, length_of_program_name(name));
    name = tl_base_name(assembly);
    return tl_copy(arena, name, strlen(name) - strlen(".dll"));
}

bool tl_process_has_name(const tl_process *process, const char *name) {
    const char *assembly = tl_hosted_assembly(&process->arguments);
    size_t length = length_of_program_name(name);
    return (length == strlen(process->name) && tl_compare_start_any_case(process->name, name, length) == 0) ||
           (assembly && tl_compare_any_case(tl_base_name(assembly), name) == 0);
}

bool tl_find_process_named(tl_arena *arena, const char *name, tl_process *process) {
    tl_process_array all = {0};
    if (!tl_list_processes(arena, &all)) return false;
    tl_nearest nearest = {.typed = name};
    const char *ids = NULL;
    size_t matches = 0;
    TL_EACH(const tl_process, candidate, &all) {
        tl_nearest_offer(&nearest, candidate->name);
        if (!tl_process_has_name(candidate, name)) continue;
        *process = *candidate;
        ids =
            matches++ ? tl_format(arena, "%s, %d", ids, process->pid) : tl_format(arena, "%d", process->pid);
        if (!ids) return false;
    }
    if (matches > 1) return TL_FAIL(arena->diag, process_name_ambiguous, matches, name, ids);
    if (!matches && nearest.best) return TL_FAIL(arena->diag, no_process_but_similar, name, nearest.best);
    return matches || TL_FAIL(arena->diag, no_process_named, name);
}

char tl_process_state(const tl_process *process) {
    tl_proc_stat stat;
    if (!tl_read_proc_stat(process->pid, &stat) || stat.start_ticks != process->start_ticks) return '\0';
    return stat.state;
}

bool tl_fail_process_ended(tl_diag *diag, const tl_process *process) {
    return TL_FAIL(diag, process_exited, process->pid, process->name);
}
