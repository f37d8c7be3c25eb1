#include "analyzer/profile/symbolizer.h"

#include <stdio.h>

bool tl_symbolizer_begin(tl_arena *scratch, const tl_trace *trace, tl_profile *profile,
                         tl_symbolizer *symbolizer) {
    *symbolizer = (tl_symbolizer){.profile = profile,
                                  .symbols = TL_NEW(scratch, tl_symbol, 2 * trace->stacks.addresses.count)};
    return symbolizer->symbols && tl_code_map_build(scratch, trace, &symbolizer->code);
}

static uint32_t frame_in(tl_symbolizer *symbolizer, const tl_code_range *range) {
    const tl_module *module = tl_module_of(&symbolizer->code, range);
    tl_function function = {.name = range->name,
                            .module = module ? module->name : "",
                            .signature = range->signature,
                            .type_length = range->type_length};
    char by_token[32];
    if (!range->name) { // The runtime was recorded below the verbose level.
        snprintf(by_token, sizeof by_token, "[method 0x%08x]", range->token);
        function.name = by_token;
    }
    return tl_profile_add_frame(
        symbolizer->profile, (tl_frame){.function = tl_profile_add_function(symbolizer->profile, function)});
}

const tl_symbol *tl_look_up_symbol(tl_symbolizer *symbolizer, uint32_t address, bool is_return,
                                   int64_t time) {
    tl_symbol *symbol = &symbolizer->symbols[2 * (size_t)address + is_return];
    // A return address is after the call, possibly on the next line or past the method's end.
    uint64_t instruction = symbolizer->code.trace->stacks.addresses.items[address] - is_return;
    const tl_code_range *range = tl_code_at(&symbolizer->code, instruction, time, &symbol->validity);
    symbol->frame = range ? frame_in(symbolizer, range)
                          : tl_profile_add_named_frame(symbolizer->profile, TL_UNKNOWN_FRAME);
    return symbol->frame == TL_NONE ? NULL : symbol;
}
