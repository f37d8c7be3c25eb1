// The report's section about requests.
#pragma once

#include "model/request_results.h"
#include "writers/html/page.h"

// Adds nothing if there are no endpoints.
bool tl_page_add_requests(tl_page *page, const tl_requests_result *result);
