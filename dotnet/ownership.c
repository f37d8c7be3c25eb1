#include "dotnet/ownership.h"

#include "base/text.h"

// A family is a dotted name and all the names under it: "System" has "System.Linq", but not "Systematic".
static const char *const framework_families[] = {
    "System",           "mscorlib",        "netstandard",           "FSharp.Core",
    "Microsoft.CSharp", "Microsoft.Win32", "Microsoft.VisualBasic", "Microsoft.AspNetCore",
    "WindowsBase",      "Microsoft.Net",   "Microsoft.Extensions",  NULL,
};

// The framework's namespaces that are not named after one of its assemblies.
static const char *const framework_namespaces[] = {"Microsoft.FSharp", "Internal.Runtime", "Interop", "Mono",
                                                   NULL};

// Packages that are common enough to be known by name, for when nothing else tells.
static const char *const package_families[] = {
    "Amazon",
    "AutoMapper",
    "Autofac",
    "AWSSDK",
    "Azure",
    "BenchmarkDotNet",
    "Castle",
    "Confluent.Kafka",
    "Dapper",
    "FluentValidation",
    "FSharp",
    "Google",
    "Grpc",
    "MassTransit",
    "MediatR",
    "MessagePack",
    "Microsoft.ApplicationInsights",
    "Microsoft.Azure",
    "Microsoft.Bcl",
    "Microsoft.Build",
    "Microsoft.CodeAnalysis",
    "Microsoft.Data",
    "Microsoft.Diagnostics",
    "Microsoft.EntityFrameworkCore",
    "Microsoft.Identity",
    "Microsoft.IdentityModel",
    "Microsoft.IO",
    "Microsoft.OpenApi",
    "Microsoft.TestPlatform",
    "Microsoft.VisualStudio",
    "Mono",
    "MongoDB",
    "MySqlConnector",
    "Newtonsoft",
    "NLog",
    "Npgsql",
    "NuGet",
    "OpenTelemetry",
    "Polly",
    "Prometheus",
    "RabbitMQ",
    "Serilog",
    "StackExchange",
    "Swashbuckle",
    "xunit",
    NULL,
};

static bool is_in_family(const char *const *families, const char *name) {
    for (; *families; families++) {
        if (!tl_starts_with(name, *families)) continue;
        char next = name[strlen(*families)];
        if (!next || next == '.' || next == '+') return true;
    }
    return false;
}

static bool is_framework_name(const char *module_name) {
    // The second holds the code that the framework generates, as from expression trees.
    return is_in_family(framework_families, module_name) ||
           strcmp(module_name, "Anonymously Hosted DynamicMethods Assembly") == 0;
}

bool tl_is_framework_module(const tl_module *module) {
    return is_framework_name(module->name) || strstr(module->path, "/shared/Microsoft.") ||
           strstr(module->path, "\\shared\\Microsoft.");
}

tl_category tl_owner_of_type(const char *type_name, const char *module_name) {
    // The runtime puts its stubs and generated methods in whichever module they serve.
    if (tl_starts_with(type_name, "dynamicClass.") || tl_starts_with(type_name, "ILStubClass."))
        return TL_CATEGORY_FRAMEWORK;
    const char *name = *module_name ? module_name : type_name;
    if (is_framework_name(name) || (!*module_name && is_in_family(framework_namespaces, name)))
        return TL_CATEGORY_FRAMEWORK;
    return is_in_family(package_families, name) ? TL_CATEGORY_PACKAGE : TL_CATEGORY_OWN;
}

static bool is_in_package_cache(const tl_module *module) {
    return strstr(module->path, "/.nuget/packages/") || strstr(module->path, "\\.nuget\\packages\\");
}

static bool have_same_bytes(tl_bytes a, tl_bytes b) {
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

// A package's PDB does not reach the build's output unless it is embedded, and then it nearly always links to
// a repository other than the program's.
static bool has_symbols_of_package(const tl_symbols *symbols, const tl_symbols *program) {
    return symbols->is_embedded && symbols->source_link.size && program && program->has_entry_point &&
           !have_same_bytes(symbols->source_link, program->source_link);
}

// "Shop.Web" and "Shop.Domain" are of one product. "Microsoft" is no product's name, so the next word counts.
static bool are_of_one_product(const char *a, const char *b) {
    size_t vendor = tl_starts_with(a, "Microsoft.") ? strlen("Microsoft.") : 0;
    size_t length = vendor + strcspn(a + vendor, ".");
    return strncmp(a, b, length) == 0 && (!b[length] || b[length] == '.');
}

// How much of the path is the folder of the project that built the PDB, with its last separator.
static size_t project_folder_length(const char *pdb_path) {
    const char *objects = strstr(pdb_path, "/obj/");
    if (!objects) objects = strstr(pdb_path, "\\obj\\");
    return objects ? (size_t)(objects - pdb_path) + 1 : (size_t)(tl_base_name(pdb_path) - pdb_path);
}

static size_t count_separators(const char *path, size_t length) {
    size_t count = 0;
    for (size_t i = 0; i < length; i++) count += path[i] == '/' || path[i] == '\\';
    return count;
}

// The projects of one repository lie at most two folders below a folder that they share. Reproducible builds
// all call their root "/_/", which therefore proves nothing.
static bool were_built_together(const tl_module *module, const tl_module *program) {
    const char *path = program->pdb_path;
    size_t project = project_folder_length(path), common = 0;
    while (common < project && path[common] == module->pdb_path[common]) common++;
    return !tl_starts_with(path, "/_") && count_separators(path, common) >= 2 &&
           count_separators(path + common, project - common) <= 2;
}

// A build copies the PDBs of its projects, but not those of its packages. Yet a user may have no PDBs at
// hand, so the name and the place of the build have a say too.
static bool is_package_without_symbols(const tl_module *module, const tl_module *program) {
    if (program && (are_of_one_product(module->name, program->name) || were_built_together(module, program)))
        return false;
    return (program && *module->pdb_path) || is_in_family(package_families, module->name);
}

tl_category tl_owner_of_module(tl_module_evidence subject, tl_module_evidence program) {
    const tl_symbols *symbols = subject.symbols;
    if (tl_is_framework_module(subject.module)) return TL_CATEGORY_FRAMEWORK;
    if (symbols->has_entry_point || subject.module == program.module) return TL_CATEGORY_OWN;
    if (is_in_package_cache(subject.module)) return TL_CATEGORY_PACKAGE;
    bool is_package = false;
    if (symbols->status == TL_SYMBOLS_LOADED)
        is_package = has_symbols_of_package(symbols, program.symbols);
    else if (!symbols->origin) // A PDB that was found and refused shows that the user builds the module.
        is_package = is_package_without_symbols(subject.module, program.module);
    return is_package ? TL_CATEGORY_PACKAGE : TL_CATEGORY_OWN;
}

bool tl_owner_depends_on_program(tl_module_evidence subject) {
    return !tl_is_framework_module(subject.module) &&
           (subject.symbols->status != TL_SYMBOLS_LOADED || subject.symbols->is_embedded);
}
