// The providers that a recording of requests needs.
#pragma once

#include "recorder/ipc/request.h"

bool tl_add_request_providers(tl_arena *arena, tl_provider_array *providers);
