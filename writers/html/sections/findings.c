#include "writers/findings/wording.h"
#include "writers/heap/wording.h"
#include "writers/html/sections/sections.h"

// The name of the profile that shows the evidence; NULL where the memory view does, or none.
static const char *metric_of(const tl_finding *finding) {
    switch (finding->code) {
    case TL_FINDING_CRASH:
    case TL_FINDING_EXCEPTION_STORM: return "exceptions";
    case TL_FINDING_LOCK_CONTENTION: return "contention";
    case TL_FINDING_MANAGED_LEAK:
    case TL_FINDING_UNMANAGED_GROWTH:
    case TL_FINDING_LARGE_OBJECT_CHURN:
    case TL_FINDING_GC_PRESSURE:
    case TL_FINDING_FRAGMENTATION: return NULL;
    case TL_FINDING_THREAD_POOL_STARVATION:
    case TL_FINDING_MOSTLY_WAITING: return "wait";
    case TL_FINDING_SLOW_START: return finding->place.function ? "wait" : "cpu";
    case TL_FINDING_REPEATED_QUERY:
    case TL_FINDING_SLOW_AWAIT: return "wall";
    default: return "cpu";
    }
}

bool tl_page_add_findings(tl_page *page, const tl_explanation *explanation) {
    tl_json *json = &page->json;
    tl_json_begin_array(json, "findings");
    TL_EACH(const tl_finding, finding, &explanation->findings) {
        tl_json_begin_object(json, NULL);
        tl_json_string(json, "code", tl_finding_code_name(finding->code));
        tl_json_string(json, "severity", tl_severity_name(finding));
        tl_json_string(json, "message", tl_show_finding(page->arena, explanation, finding));
        tl_json_string(json, "advice", tl_finding_advice(finding));
        tl_json_string(json, "metric", metric_of(finding));
        tl_json_string(json, "leak",
                       finding->leak ? tl_show_holder(page->arena, &finding->leak->holder) : NULL);
        tl_page_place(page, finding->place.file, finding->place.line);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
    return tl_ok(page->arena->diag);
}
