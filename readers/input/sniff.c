#include "readers/input/sniff.h"

#include "base/array.h"
#include "base/os/strings.h"
#include "readers/pprof/wire.h"

#define SERIALIZATION "\x14\0\0\0!FastSerialization.1"
#define HAS(start, offset, literal) has(start, offset, literal, sizeof(literal) - 1)
#define MENTIONS(start, literal)                                                                             \
    (tl_find_bytes((start).data, (start).size, literal, sizeof(literal) - 1) != NULL)

static bool has(tl_bytes start, size_t offset, const char *bytes, size_t size) {
    return start.size >= offset + size && memcmp(start.data + offset, bytes, size) == 0;
}

static tl_sniffed other(const char *refusal) {
    return (tl_sniffed){TL_INPUT_OTHER, refusal, false};
}

static tl_sniffed foreign(const char *refusal) {
    return (tl_sniffed){TL_INPUT_OTHER, refusal, true};
}

static bool is_zstd(tl_bytes start) {
    bool skippable_frame = HAS(start, 1, "\x2a\x4d\x18") && start.data[0] >> 4 == 5;
    return HAS(start, 0, "\x28\xb5\x2f\xfd") || skippable_frame;
}

// An .etl has no magic number: it opens with a 72-byte buffer header and a system event's header.
static bool is_etl(tl_bytes start) {
    return (HAS(start, 72, "\x02\x00\x02\xc0") || HAS(start, 72, "\x02\x00\x01\xc0")) &&
           tl_load_u32(start.data) % 1024 == 0;
}

tl_sniffed tl_sniff(tl_bytes start) {
    if (!start.size)
        return other("is empty. The recording may have been stopped before it wrote anything; record again.");
    if (memcmp(start.data, "Nettrace", TL_MIN(start.size, strlen("Nettrace"))) == 0)
        return (tl_sniffed){.kind = TL_INPUT_NETTRACE};
    if (HAS(start, 0, SERIALIZATION)) {
        if (MENTIONS(start, "GCHeapDump")) return (tl_sniffed){.kind = TL_INPUT_GCDUMP};
        if (MENTIONS(start, "EventPipeFile") || MENTIONS(start, "\x05\0\0\0Trace"))
            return foreign("is in the old .netperf format of .NET Core 2, which tracelift does not read. "
                           "Open it in PerfView, or record a .nettrace on .NET Core 3 or later.");
        if (MENTIONS(start, "TraceLog"))
            return foreign("is PerfView's .etlx index. Use the .nettrace that it was made from.");
        return foreign("starts like a .gcdump, but is cut off or is another of PerfView's files. Take the "
                       "snapshot again.");
    }
    if (HAS(start, 257, "ustar") || HAS(start, 0, "PK\x03\x04") || HAS(start, 0, "PK\x05\x06"))
        return (tl_sniffed){.kind = TL_INPUT_ARCHIVE};
    if (is_zstd(start)) return (tl_sniffed){.kind = TL_INPUT_ZSTD};
    if (HAS(start, 0, "\x1f\x8b")) return (tl_sniffed){.kind = TL_INPUT_GZIP};

    if (is_etl(start))
        return foreign("is a Windows ETW trace (.etl). Open it in PerfView, or record a .nettrace.");
    if (HAS(start, 0, "PERFILE2"))
        return foreign("is a perf.data file. Open it with `perf report`, or record a .nettrace.");
    if ((HAS(start, 0, "\177ELF") && HAS(start, 16, "\x04\x00")) || HAS(start, 0, "MDMP"))
        return other("is a core dump. Open it with `dotnet-dump analyze`, or take a heap snapshot of the "
                     "live program.");
    if (HAS(start, 0, "\177ELF") || HAS(start, 0, "MZ"))
        return other("is a program, not a capture. Record it first, and give the recording.");
    if (HAS(start, 0,
            "\xfd"
            "7zXZ") ||
        HAS(start, 0, "BZh") || HAS(start, 0, "7z\xbc\xaf"))
        return other("is compressed with xz, bzip2 or 7-Zip. Unpack it, or use zstd, gzip or zip.");
    if (HAS(start, 0, "version https://git-lfs."))
        return other("is a Git LFS pointer, not the file itself. Run `git lfs pull`.");
    if (HAS(start, 0, "\xff\xfeN\0e\0t\0t\0"))
        return foreign("was turned into text, as Windows PowerShell's > does. Copy it again, as a file.");
    if (tl_looks_like_pprof(start)) return (tl_sniffed){.kind = TL_INPUT_PPROF};
    if (MENTIONS(start, "speedscope"))
        return other("is a speedscope file. Give the capture that it was converted from.");
    return other(
        "is not a .nettrace or .gcdump capture, nor an archive of one. Check that it is the right file.");
}
