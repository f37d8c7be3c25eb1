#include "analyzer/symbolizer/instantiations.h"

#include "base/text.h"
#include "dotnet/display_names.h"

const tl_module *tl_module_of_runtime_method(const tl_methods *methods, const tl_runtime_method *method) {
    return tl_module_of(methods->code,
                        &(tl_code_range){.module_id = method->module_id, .time = method->time});
}

static bool index_trace(tl_methods *methods) {
    return methods->index.trace || tl_index_methods(methods->scratch, methods->trace, &methods->index);
}

// From its assembly, or else from another instantiation. The type has no arguments.
static bool name_by_token(tl_methods *methods, const tl_runtime_method *method, const tl_module *module,
                          tl_member_name *name) {
    const tl_symbol_finder *finder = &methods->finder;
    const tl_code_range *other = tl_named_code_of_token(&methods->index, method);
    uint32_t row = tl_token_index(method->token, TL_TOKEN_METHOD);
    *name = (tl_member_name){0};
    if (!other || !other->type_length)
        return !module || !finder->find || row == TL_NONE ||
               finder->name_method(finder->context, methods->scratch, module, row, name);
    name->method = other->name + other->type_length + 1;
    name->type =
        tl_copy(methods->scratch, other->name, TL_MIN(strcspn(other->name, "["), other->type_length));
    return name->type != NULL;
}

// With its arguments. NULL if no method of the type was compiled, or on failure.
static const char *spelling_of_type(tl_methods *methods, uint64_t type_id) {
    const tl_runtime_method *member = tl_member_of_type(&methods->index, type_id);
    const tl_code_range *code = member ? tl_named_code_of(&methods->index, member) : NULL;
    return code && code->type_length ? tl_copy(methods->scratch, code->name, code->type_length) : NULL;
}

bool tl_name_runtime_method(tl_methods *methods, const tl_runtime_method *method, const tl_module *module,
                            tl_function *function) {
    if (!index_trace(methods)) return false;
    const tl_code_range *code = tl_named_code_of(&methods->index, method),
                        *any = code ? code : tl_named_code_of_token(&methods->index, method);
    *function = (tl_function){.signature = any ? any->signature : ""};
    if (code) {
        function->name = code->name;
        function->type_length = code->type_length;
        return true;
    }
    tl_member_name name;
    if (!name_by_token(methods, method, module, &name) || !name.type) return tl_ok(methods->scratch->diag);
    const char *spelled = spelling_of_type(methods, method->type_id), *type = spelled ? spelled : name.type;
    function->name = TL_JOIN(methods->scratch, type, ".", name.method);
    function->type_length = (uint32_t)strlen(type);
    return tl_ok(methods->scratch->diag);
}

// A type is known by name only through a method of it that was compiled or inlined. The others are numbered.
static const char *name_of_type(tl_methods *methods, uint64_t type_id) {
    if (type_id == methods->index.shared_type) return TL_SHARED_TYPE;
    const tl_runtime_method *member = tl_member_of_type(&methods->index, type_id);
    tl_member_name name = {.type = spelling_of_type(methods, type_id)};
    if (member && !name.type &&
        !name_by_token(methods, member, tl_module_of_runtime_method(methods, member), &name))
        return NULL;
    if (name.type) return name.type;
    uint32_t *number = tl_map_at(methods->scratch, &methods->type_numbers, type_id);
    if (number && *number == TL_NONE) *number = (uint32_t)methods->type_numbers.count;
    return number ? tl_format(methods->scratch, "#%u", *number) : NULL;
}

bool tl_add_type_arguments(tl_methods *methods, const tl_runtime_method *method, tl_function *function) {
    const uint32_t most_arguments = 32;
    if (!method || !method->argument_count) return true;
    if (!index_trace(methods)) return false;
    const uint64_t *ids = methods->trace->inlining.argument_ids.items + method->first_argument;
    const char *list = "";
    for (uint32_t i = 0; list && i < TL_MIN(method->argument_count, most_arguments); i++) {
        const char *name = name_of_type(methods, ids[i]);
        list = name ? TL_JOIN(methods->scratch, list, i ? "," : "", name) : NULL;
    }
    const char *signature = function->signature ? function->signature : "";
    function->signature = list ? tl_signature_with_arguments(methods->scratch, signature, list) : NULL;
    return function->signature != NULL;
}
