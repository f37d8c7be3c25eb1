#include "dotnet/ownership.h"
#include "tests/unit/unit.h"

static tl_module module_of(const char *name, const char *pdb_path) {
    return (tl_module){.name = name, .path = "/app/x.dll", .pdb_path = pdb_path};
}

static tl_category owner_without_pdb(tl_module module, tl_module program) {
    const tl_symbols missing = {.status = TL_SYMBOLS_MISSING};
    return tl_owner_of_module((tl_module_evidence){&module, &missing},
                              (tl_module_evidence){&program, &missing});
}

static void a_vendors_name_does_not_make_code_the_frameworks(void) {
    const tl_module shop = module_of("Microsoft.eShopWeb", "/src/shop/obj/Microsoft.eShopWeb.pdb");
    const tl_symbols loaded = {.status = TL_SYMBOLS_LOADED};
    CU_ASSERT_EQUAL(tl_owner_of_module((tl_module_evidence){&shop, &loaded}, (tl_module_evidence){0}),
                    TL_CATEGORY_OWN);
    CU_ASSERT_EQUAL(tl_owner_of_type("Microsoft.eShopWeb.Basket", shop.name), TL_CATEGORY_OWN);
    CU_ASSERT_EQUAL(tl_owner_of_type("Microsoft.eShopWeb.Basket", ""), TL_CATEGORY_OWN);
    CU_ASSERT_EQUAL(owner_without_pdb(module_of("Microsoft.eShopWeb.Core", "/_/a.pdb"), shop),
                    TL_CATEGORY_OWN);
    CU_ASSERT_EQUAL(owner_without_pdb(module_of("Microsoft.EntityFrameworkCore", "/_/a.pdb"), shop),
                    TL_CATEGORY_PACKAGE);
    CU_ASSERT_EQUAL(owner_without_pdb(module_of("Microsoft.Extensions.Logging", "/_/a.pdb"), shop),
                    TL_CATEGORY_FRAMEWORK);
}

static void names_alone_tell_the_framework_and_common_packages(void) {
    CU_ASSERT_EQUAL(tl_owner_of_type("Microsoft.FSharp.Collections.FSharpList`1", ""), TL_CATEGORY_FRAMEWORK);
    CU_ASSERT_EQUAL(tl_owner_of_type("Interop+Sys", "System.Private.CoreLib"), TL_CATEGORY_FRAMEWORK);
    CU_ASSERT_EQUAL(tl_owner_of_type("Newtonsoft.Json.JsonReader", ""), TL_CATEGORY_PACKAGE);
    CU_ASSERT_EQUAL(tl_owner_of_type("dynamicClass.IL_STUB_PInvoke", "Shop"), TL_CATEGORY_FRAMEWORK);
    CU_ASSERT_EQUAL(tl_owner_of_type("Systematic.Order", "Systematic"), TL_CATEGORY_OWN);
}

static void without_a_pdb_the_place_of_the_build_tells_a_project_from_a_package(void) {
    const tl_module web = module_of("Web", "/home/ci/shop/src/Web/obj/Release/Web.pdb");
    CU_ASSERT_EQUAL(
        owner_without_pdb(module_of("Domain", "/home/ci/shop/src/Domain/obj/Release/Domain.pdb"), web),
        TL_CATEGORY_OWN);
    CU_ASSERT_EQUAL(owner_without_pdb(module_of("Markdig", "/home/runner/work/m/obj/Markdig.pdb"), web),
                    TL_CATEGORY_PACKAGE);
    const tl_module reproducible = module_of("Web", "/_/src/Web/obj/Web.pdb");
    CU_ASSERT_EQUAL(owner_without_pdb(module_of("Markdig", "/_/src/Markdig/obj/Markdig.pdb"), reproducible),
                    TL_CATEGORY_PACKAGE);
    const tl_module on_windows = module_of("Web", "C:\\work\\shop\\Web\\obj\\Web.pdb");
    CU_ASSERT_EQUAL(
        owner_without_pdb(module_of("Domain", "C:\\work\\shop\\Domain\\obj\\Domain.pdb"), on_windows),
        TL_CATEGORY_OWN);
}

static void whoever_has_a_packages_pdb_beside_the_program_is_working_on_it(void) {
    const tl_module json = module_of("Newtonsoft.Json", "/src/json/obj/Newtonsoft.Json.pdb");
    const tl_symbols loaded = {.status = TL_SYMBOLS_LOADED};
    CU_ASSERT_EQUAL(tl_owner_of_module((tl_module_evidence){&json, &loaded}, (tl_module_evidence){0}),
                    TL_CATEGORY_OWN);
}

SUITE(ownership) {
    RUN(a_vendors_name_does_not_make_code_the_frameworks);
    RUN(names_alone_tell_the_framework_and_common_packages);
    RUN(without_a_pdb_the_place_of_the_build_tells_a_project_from_a_package);
    RUN(whoever_has_a_packages_pdb_beside_the_program_is_working_on_it);
}
