#include "writers/export_formats.h"

#include "base/os/strings.h"
#include "base/text.h"

#define GZIP ".gz"

const tl_export_format *tl_export_format_at(size_t index) {
#define ADDRESS(name) &tl_export_##name,
    static const tl_export_format *const formats[] = {TL_EXPORT_FORMATS(ADDRESS)};
    return index < TL_COUNT_OF(formats) ? formats[index] : NULL;
}

bool tl_has_extension(const char *path, const char *extension) {
    size_t end = strlen(path), length = strlen(extension);
    if (tl_ends_with_any_case(path, GZIP)) end -= strlen(GZIP);
    return end >= length && tl_compare_start_any_case(path + end - length, extension, length) == 0;
}

const tl_export_format *tl_export_format_of(const char *path) {
    const tl_export_format *format;
    for (size_t i = 0; (format = tl_export_format_at(i)); i++)
        for (size_t j = 0; j < TL_MOST_EXTENSIONS && format->extensions[j]; j++)
            if (tl_has_extension(path, format->extensions[j])) return format;
    return NULL;
}

bool tl_is_gzipped_export(const char *path, const tl_export_format *format) {
    if (tl_ends_with_any_case(path, GZIP)) return true;
    return format && format->uncompressed_extension &&
           !tl_ends_with_any_case(path, format->uncompressed_extension);
}
