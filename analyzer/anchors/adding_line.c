#include "analyzer/anchors/adding_line.h"

// From the weakest evidence to the strongest.
enum {
    NO_EVIDENCE,
    INITIALISES,   // The field gets its value there, which is often its declaration.
    REPLACES,      // As an immutable collection is, to add to it.
    BUILDS_NEARBY, // It builds the element, in a method that reads the field.
    ADDS,          // It calls Add, Enqueue, Subscribe or the like on the field.
    BUILDS_AND_STORES,
    ADDS_WHAT_IT_BUILDS,
};

// The compiler may have inlined a small function into its callers. The original comes first in the file.
static void offer(tl_adding_line *choice, tl_source_line line, int rank) {
    if (rank > choice->rank || (rank == choice->rank && line.line < choice->best.line))
        *choice = (tl_adding_line){line, rank};
}

// The first of the lines that lies in the method; NULL if none does.
static const tl_source_line *line_within(const tl_own_module *module, tl_method_points points,
                                         const tl_source_line_array *lines) {
    TL_EACH(const tl_source_line, line, lines) {
        TL_EACH(const tl_sequence_point, point, &points) {
            if (point->line == line->line &&
                strcmp(module->symbols->documents.items[point->document].path, line->file) == 0)
                return line;
        }
    }
    return NULL;
}

// A constructor, F#'s code for a file, or an async method, whose variables are fields.
static bool initialises_fields(const tl_own_module *module, uint32_t method) {
    const tl_string_array *names = &module->assembly->method_names;
    const char *name = method < names->count ? names->items[method] : "";
    return name[0] == '.' || strchr(name, '@') || strcmp(name, "MoveNext") == 0;
}

static void weigh_use(const tl_own_module *module, const tl_field_use *use, const tl_source_line_array *built,
                      tl_adding_line *choice) {
    tl_method_points points = tl_points_of(module->symbols, use->method);
    const tl_sequence_point *point = tl_point_at(points, use->il_offset);
    if (!point) return;
    const tl_sequence_point *adding =
        use->adding_offset == TL_NONE ? NULL : tl_point_at(points, use->adding_offset);
    const tl_source_line *building = line_within(module, points, built);
    tl_source_line line = tl_line_of_point(module->symbols, point);
    if (adding && adding->line == point->line)
        offer(choice, line, building ? ADDS_WHAT_IT_BUILDS : ADDS);
    else if (use->stores && initialises_fields(module, use->method))
        offer(choice, line, INITIALISES);
    else if (building)
        offer(choice, *building, use->stores ? BUILDS_AND_STORES : BUILDS_NEARBY);
    else if (use->stores)
        offer(choice, line, REPLACES);
}

void tl_weigh_field_uses(const tl_own_module *module, const tl_field_uses *uses,
                         const tl_source_line_array *built, tl_adding_line *choice) {
    TL_EACH(const tl_field_use, use, uses) weigh_use(module, use, built, choice);
}

bool tl_is_adding_line(const tl_adding_line *choice) {
    return choice->rank > INITIALISES;
}

bool tl_adds_element(const tl_adding_line *choice) {
    return choice->rank >= BUILDS_AND_STORES;
}
