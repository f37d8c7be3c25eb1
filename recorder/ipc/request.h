// Messages of the runtime's diagnostics protocol. A malformed one crashes .NET 6 to 9, so none is built.
#pragma once

#include "base/text.h"

#define TL_RUNTIME_PROVIDER "Microsoft-Windows-DotNETRuntime"
#define TL_SAMPLER_PROVIDER "Microsoft-DotNETCore-SampleProfiler"
#define TL_KEYWORD_METHOD_DETAILS UINT64_C(0x4000000000)
#define TL_IPC_MAGIC "DOTNET_IPC_V1"

enum {
    TL_IPC_HEADER_SIZE = 20,
    TL_LEVEL_INFORMATIONAL = 4,
    TL_LEVEL_VERBOSE = 5,
    TL_SMALL_BUFFER_MB = 16,
    TL_LARGEST_BUFFER_MB = 4095 // The runtime counts a session's buffer in 32 bits.
};

// The runtime provider's keywords.
enum {
    TL_KEYWORD_GC = 0x1,
    TL_KEYWORD_LOADER = 0x8,
    TL_KEYWORD_JIT = 0x10,
    TL_KEYWORD_CONTENTION = 0x4000,
    TL_KEYWORD_EXCEPTION = 0x8000,
    TL_KEYWORD_IL_MAP = 0x20000,
    TL_KEYWORD_TYPE = 0x80000,
    TL_KEYWORD_HEAP_DUMP = 0x100000,
    TL_KEYWORD_HEAP_COLLECT = 0x800000,
    TL_KEYWORD_TYPE_NAMES = 0x1000000,
};

#define TL_KEYWORD_ALLOCATION_SAMPLES UINT64_C(0x80000000000) // From .NET 10.

typedef enum {
    TL_COMMAND_STOP_TRACING = 0x0201,
    TL_COMMAND_RESUME = 0x0401,
    TL_COMMAND_PROCESS_INFO = 0x0404,
} tl_ipc_command;

typedef struct {
    const char *name;
    uint64_t keywords;
    uint32_t level;
    const char *arguments; // "key=value;key=value"; may be NULL.
    // Event ids to leave out, ending with 0; may be NULL. Runtimes before 10 send them anyway.
    const uint32_t *unwanted;
} tl_provider_config;

typedef TL_ARRAY(tl_provider_config) tl_provider_array;

typedef enum {
    TL_RUNDOWN_NONE,
    TL_RUNDOWN_MODULES, // Runtimes before 9 send everything.
    TL_RUNDOWN_ALL
} tl_rundown;

typedef struct {
    const tl_provider_config *providers;
    size_t provider_count;
    uint32_t buffer_mb; // A limit: the runtime allocates as it needs.
    tl_rundown rundown;
    bool without_stacks; // Runtimes before 9 walk them anyway.
} tl_session_config;

// Adds a provider, or widens the one of that name.
bool tl_add_provider(tl_arena *arena, tl_provider_array *providers, tl_provider_config provider);
// Adds "Name[:Keywords[:Level[:key=value;...]]],...", which is dotnet-trace's syntax, with its escapes.
bool tl_parse_providers(tl_arena *arena, const char *text, tl_provider_array *providers);

// Writes the first TL_IPC_HEADER_SIZE bytes of a message of `size` bytes.
void tl_put_ipc_header(uint8_t *message, tl_ipc_command command, uint16_t size);
// The request that starts a session, in the newest form that this major version of the runtime takes.
bool tl_encode_session_request(tl_arena *arena, const tl_session_config *config, unsigned major,
                               tl_bytes *request);
