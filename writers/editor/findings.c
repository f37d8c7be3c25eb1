#include "writers/editor/annotations.h"
#include "writers/findings/wording.h"

// Heat and leaks have annotations of their own, which say more.
bool tl_annotate_findings(tl_annotations *annotations, const tl_explanation *explanation) {
    tl_arena *arena = annotations->arena;
    TL_EACH(const tl_finding, finding, &explanation->findings) {
        if (!finding->place.file || finding->code == TL_FINDING_HOT_CODE || finding->leak) continue;
        const char *code = tl_finding_code_name(finding->code), *advice = tl_finding_advice(finding);
        const char *text = tl_format(arena, "%s%s%s", tl_show_finding(arena, explanation, finding),
                                     advice ? " " : "", advice ? advice : "");
        tl_annotation annotation = {
            TL_ANNOTATION_FINDING, finding->place.line, code, text, code, .is_problem = finding->is_problem};
        if (!tl_annotate(annotations, finding->place.file, annotation)) return false;
    }
    return true;
}
