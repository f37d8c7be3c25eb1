#include "writers/results/written_files.h"

#include "writers/text/shell.h"

static void json_profile(tl_json *json, const tl_export *export) {
    const tl_metric_info *metric = tl_metric_describe(export->profile->metric);
    tl_json_string(json, "metric", metric->name);
    tl_json_string(json, "unit", metric->unit);
    tl_json_cell(json, "total", metric->kind, &(tl_cell){.integer = export->total});
    tl_json_integer(json, "samples", export->samples);
}

static void write_json(const tl_printer *printer, const tl_written_file *files, size_t count,
                       const tl_export *export) {
    tl_json json = tl_begin_result(printer);
    if (export) json_profile(&json, export);
    tl_json_begin_array(&json, "outputs");
    for (size_t i = 0; i < count; i++) {
        tl_json_begin_object(&json, NULL);
        tl_json_string(&json, "path", files[i].path);
        tl_json_string(&json, "format", files[i].format ? files[i].format->name : "html");
        tl_json_unsigned(&json, "bytes", files[i].size);
        tl_json_end_object(&json);
    }
    tl_json_end_array(&json);
    tl_end_result(printer, &json);
}

static void describe_profile(tl_output *out, const tl_export *export) {
    const tl_metric_info *metric = tl_metric_describe(export->profile->metric);
    tl_shown total = tl_show_cell(&(tl_column){.kind = metric->kind}, &(tl_cell){.integer = export->total});
    tl_print(out, "%s: %s", metric->title, total.text);
    size_t threads = export->threads.count;
    if (export->profile->metric != TL_METRIC_RETAINED)
        tl_print(out, " on %s thread%s", tl_show_count((int64_t)threads).text, tl_plural(threads));
    tl_write_char(out, '\n');
}

static void describe_file(const tl_printer *printer, const tl_written_file *file, const tl_export *export) {
    tl_output *out = printer->out;
    tl_shown size = tl_show_bytes((int64_t)file->size);
    tl_write_string(out, "Wrote ");
    tl_write_plain(out, file->path);
    if (!file->format) {
        tl_print(out, " (%s). Open it in a browser.\n", size.text);
        return;
    }
    const tl_export_format *format = file->format;
    const char *before =
        format->word_before_path ? format->word_before_path(printer->arena, export) : format->before_path;
    tl_print(out, " (%s, %s)\n  To open it: %s", format->name, size.text, before ? before : "");
    tl_write_plain(out, tl_shell_word(printer->arena, file->path));
    tl_print(out, "%s\n", format->after_path);
}

void tl_write_written_files(const tl_printer *printer, const tl_written_file *files, size_t count,
                            const tl_export *export) {
    if (printer->format == TL_FORMAT_JSON) {
        write_json(printer, files, count, export);
        return;
    }
    if (export) describe_profile(printer->out, export);
    for (size_t i = 0; i < count; i++) describe_file(printer, &files[i], export);
}

void tl_write_packed_file(const tl_printer *printer, const char *path, size_t files, uint64_t size) {
    if (printer->format != TL_FORMAT_JSON) {
        tl_write_note(printer, "Packed %zu file%s into %s (%s). Every command opens it as it is.", files,
                      tl_plural(files), path, tl_show_bytes((int64_t)size).text);
        return;
    }
    tl_json json = tl_begin_result(printer);
    tl_json_string(&json, "file", path);
    tl_json_unsigned(&json, "files", files);
    tl_json_unsigned(&json, "bytes", size);
    tl_end_result(printer, &json);
}
