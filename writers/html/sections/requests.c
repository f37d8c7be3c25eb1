#include "writers/html/sections/requests.h"

#include "writers/results/requests.h"

enum {
    MOST_ENDPOINTS = 100
};

static void mention_file(tl_page *page, const tl_request_site *site) {
    if (site->file) tl_intern_string(page->arena, &page->files, site->file);
}

bool tl_page_add_requests(tl_page *page, const tl_requests_result *result) {
    if (!result->endpoints.count) return true;
    tl_json_begin_object(&page->json, "requests");
    tl_json_requests(page->arena, &page->json, result, MOST_ENDPOINTS);
    tl_json_end_object(&page->json);
    TL_EACH(const tl_endpoint, endpoint, &result->endpoints) {
        TL_EACH(const tl_request_part, part, &endpoint->parts) mention_file(page, &part->site);
        TL_EACH(const tl_endpoint_call, call, &endpoint->calls) mention_file(page, &call->site);
    }
    return tl_ok(page->arena->diag);
}
