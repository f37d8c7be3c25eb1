// Says which files a command wrote, and how to open them.
#pragma once

#include "writers/export_formats.h"
#include "writers/text/printer.h"

typedef struct {
    const char *path;
    const tl_export_format *format; // NULL for an HTML page.
    uint64_t size;
} tl_written_file;

// `export` is the profile that the files hold; it may be NULL.
void tl_write_written_files(const tl_printer *printer, const tl_written_file *files, size_t count,
                            const tl_export *export);
// The archive that `pack` made of so many files.
void tl_write_packed_file(const tl_printer *printer, const char *path, size_t files, uint64_t size);
