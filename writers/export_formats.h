// The formats that `convert` writes. To add one, define `tl_export_NAME` in a new file and list it here.
#pragma once

#include "model/heap.h"
#include "writers/profile/export.h"

// The first is the default.
#define TL_EXPORT_FORMATS(X)                                                                                 \
    X(speedscope) X(pprof) X(perfetto) X(folded) X(svg) X(gcdump) X(pyroscope) X(parca)

enum {
    TL_MOST_EXTENSIONS = 4
};

typedef struct {
    const char *name;
    const char *usual_extension;                // For a file that the user did not name.
    const char *extensions[TL_MOST_EXTENSIONS]; // Each may be followed by ".gz". It may have none of its own.
    const char *before_path, *after_path;       // How to open the file.
    // In place of `before_path`, where that depends on the profile. NULL when there is no memory.
    const char *(*word_before_path)(tl_arena *arena, const tl_export *export);
    // If it is set, the file is gzipped unless its name has this extension.
    const char *uncompressed_extension;
    uint64_t large_size; // Uncompressed bytes that may be too much for its viewer; 0 for no limit.
    bool is_binary;
    bool has_labels, has_type_frames; // It uses the export's `tags`, or its `type_frames`.
    bool shows_timelines;             // It has the runtime's activity to show, even without samples.
    bool shows_differences;           // Weights may be negative.
    bool needs_addresses;             // Of a heap's objects.
    // NULL if the format is for heaps alone. It takes its working memory from `scratch`.
    bool (*write_profile)(tl_arena *scratch, tl_output *out, const tl_export *export);
    // NULL if a heap is written as a profile of retained bytes.
    bool (*write_heap)(tl_output *out, const tl_heap *heap);
} tl_export_format;

#define TL_DECLARE_EXPORT_FORMAT(name) extern const tl_export_format tl_export_##name;
TL_EXPORT_FORMATS(TL_DECLARE_EXPORT_FORMAT)

// "speedscope|pprof|…", as a constant.
#define TL_EXPORT_FORMAT_CHOICE(name) "|" #name
#define TL_EXPORT_FORMAT_CHOICES (&(TL_EXPORT_FORMATS(TL_EXPORT_FORMAT_CHOICE))[1])

// NULL past the last.
const tl_export_format *tl_export_format_at(size_t index);
// The format that the file's extension stands for; NULL if there is none.
const tl_export_format *tl_export_format_of(const char *path);
// Whether a file of this name and format is gzipped.
bool tl_is_gzipped_export(const char *path, const tl_export_format *format);
// Whether the name ends in the extension, or in that and ".gz". Case does not matter.
bool tl_has_extension(const char *path, const char *extension);
