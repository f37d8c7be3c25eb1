#include "writers/export_formats.h"
#include "writers/heap/gcdump.h"

const tl_export_format tl_export_gcdump = {
    .name = "gcdump",
    .usual_extension = ".gcdump",
    .extensions = {".gcdump"},
    .before_path = "give ",
    .after_path = " to PerfView, Visual Studio or `dotnet-gcdump report`",
    .is_binary = true,
    .needs_addresses = true,
    .write_heap = tl_write_gcdump,
};
