#include "writers/results/processes.h"

static tl_table process_table(tl_arena *arena, const tl_process_list *processes) {
    static const tl_column columns[] = {
        {"pid", "PID", .kind = TL_CELL_ID},
        {"name", "Name", .kind = TL_CELL_NAME},
        {"runtime_version", ".NET", .kind = TL_CELL_TEXT},
        {"command_line", "Command line", .kind = TL_CELL_NAME},
    };
    tl_table table = TL_TABLE(arena, columns);
    TL_EACH(const tl_listed_process, process, processes) {
        tl_add_integer(&table, process->pid);
        tl_add_text(&table, process->name);
        tl_add_text(&table, process->runtime_version);
        tl_add_text(&table, process->command_line);
    }
    return table;
}

void tl_write_processes(const tl_printer *printer, const tl_process_list *processes, bool is_filtered) {
    tl_table table = process_table(printer->arena, processes);
    if (printer->format == TL_FORMAT_JSON) {
        tl_json json = tl_begin_result(printer);
        tl_json_table(&json, "processes", &table);
        tl_end_result(printer, &json);
        return;
    }
    tl_write_table(printer, &table);
    if (!processes->count)
        tl_write_note(printer,
                      "No %s.NET process is running, or it was started with DOTNET_EnableDiagnostics=0.",
                      is_filtered ? "such " : "");
}
