// The mangled names are from a program that .NET 10 compiled with NativeAOT.
#include "dotnet/display_names.h"
#include "dotnet/fsharp.h"
#include "dotnet/native_aot.h"
#include "tests/unit/unit.h"

static tl_function function_of(const char *type, const char *method, const char *signature) {
    return (tl_function){.name = tl_format(test_arena(), "%s.%s", type, method),
                         .signature = signature,
                         .type_length = (uint32_t)strlen(type)};
}

static void check_text(const char *actual, const char *expected) {
    if (strcmp(actual, expected) != 0) fprintf(stderr, "\"%s\" should be \"%s\"\n", actual, expected);
    CU_ASSERT_STRING_EQUAL(actual, expected);
}

static void generated_names_read_as_their_source(void) {
    static const char *const rows[][4] = {
        {"Shop.Cart", "Total", "int32  ()", "Shop.Cart.Total"},
        {"Shop.Cart+<>c", "<Total>b__3_0", "", "Shop.Cart.Total (lambda at line 12)"},
        {"Shop.Cart+<>c__DisplayClass3_0`1[System.Int32]", "<Total>b__0", "",
         "Shop.Cart.Total<Int32> (lambda at line 12)"},
        {"Shop.Cart", "<Total>g__Add|3_1", "", "Shop.Cart.Total.Add"},
        {"Shop.Cart+<Load>d__5", "MoveNext", "instance void  ()", "Shop.Cart.Load (async)"},
        {"Shop.Cart+<Items>d__6", "MoveNext", "instance bool  ()", "Shop.Cart.Items (iterator)"},
        {"Shop.Cart+<Items>d__6", "Dispose", "instance void  ()", "Shop.Cart.Items (state machine).Dispose"},
        {"Program+<>c+<<<Main>$>b__0_2>d", "MoveNext", "instance void  ()",
         "Program.Main (async lambda at line 12)"},
        {"Program", "<Main>$", "", "Program.Main"},
        {"A.Map`2+Entry[System.__Canon,A.List`1[System.Byte[]]]", ".ctor", "",
         "A.Map<T, List<Byte[]>>+Entry..ctor"},
        {"System.Array", "Sort", "void  <System.Int32,System.__Canon>(!!0[])", "System.Array.Sort<Int32, T>"},
        {"A.Map`2", "Add", "", "A.Map<,>.Add"},
        {"Shop.Checkout+lines@24-1", "Invoke", "", "Shop.Checkout+lines@24-1.Invoke"},
        {"<StartupCode$shop>.$Shop+load@7", "Invoke", "", "<StartupCode$shop>.$Shop+load@7.Invoke"},
    };
    for (size_t i = 0; i < TL_COUNT_OF(rows); i++) {
        tl_function function = function_of(rows[i][0], rows[i][1], rows[i][2]);
        function.line = 12;
        CU_ASSERT_FATAL(tl_set_display_name(test_arena(), &function));
        check_text(function.display, rows[i][3]);
    }
}

static void a_closures_name_gives_its_line(void) {
    tl_function stage = function_of("A+Pipe #1 stage #2 at line 38@39-1[System.Int32]", "Invoke", ""),
                constructor = function_of("A+total@24", ".ctor", ""), plain = function_of("A", "Invoke", "");
    CU_ASSERT_EQUAL(tl_line_of_closure(&stage), 39);
    CU_ASSERT(!tl_line_of_closure(&constructor) && !tl_line_of_closure(&plain));
    CU_ASSERT(tl_bytes_are(tl_binding_of(&constructor), "total"));
}

static void helpers_do_the_work_of_one_module_function(void) {
    tl_function map = function_of("Microsoft.FSharp.Primitives.Basics.List", "mapToFreshConsTail", ""),
                indexed = function_of("Microsoft.FSharp.Primitives.Basics.List", "mapi", ""),
                sort = function_of("Microsoft.FSharp.Primitives.Basics.Array", "stableSortInPlaceBy", "");
    CU_ASSERT(tl_does_work_of(&map, "Map") && !tl_does_work_of(&indexed, "Map"));
    CU_ASSERT(tl_does_work_of(&sort, "SortBy") && !tl_does_work_of(&sort, "Map"));
}

static void native_methods_get_their_names_back(void) {
    static const char *const rows[][4] = {
        {"shop_Shop_Work__Hot", "Shop.Work.Hot", "shop", ""},
        {"shop_Shop_Work__Hot_0", "Shop.Work.Hot", "shop", "  (overload 0)"},
        {"shop_Shop_Work__Mix<shop_Shop_Cheap__Int32>", "Shop.Work.Mix", "shop",
         "  <Shop.Cheap,System.Int32>"},
        {"shop_Shop_Work___c___Main_b__6_0", "Shop.Work+<>c.<Main>b__6_0", "shop", ""},
        {"shop_Shop_Work___Main_g__Add_6_1", "Shop.Work.<Main>g__Add|6_1", "shop", ""},
        {"shop_Shop_Work___c__DisplayClass5_0___Run_b__0", "Shop.Work+<>c__DisplayClass5_0.<Run>b__0", "shop",
         ""},
        {"shop_Shop_Work__LoadAsync_d__5__MoveNext", "Shop.Work+<LoadAsync>d__5.MoveNext", "shop", ""},
        {"shop_Shop_Work___cctor", "Shop.Work..cctor", "shop", ""},
        {"shop_Program___Main__", "Program.<Main>$", "shop", ""},
        {"unbox_UInt8__ToString", "System.Byte.ToString", "System.Private.CoreLib", ""},
        {"System_Console_System_ConsolePal__get_Out", "System.ConsolePal.get_Out", "System.Console", ""},
        {"System_Linq_System_Linq_Enumerable__First", "System.Linq.Enumerable.First", "System.Linq", ""},
        {"S_P_CoreLib_System_Collections_Generic_List_1<System___Canon>___ctor",
         "System.Collections.Generic.List`1[System.__Canon]..ctor", "System.Private.CoreLib", ""},
    };
    for (size_t i = 0; i < TL_COUNT_OF(rows); i++) {
        tl_function function = {0};
        CU_ASSERT_FATAL(tl_demangle_method(test_arena(), rows[i][0], "shop", &function) && function.name);
        check_text(function.name, rows[i][1]);
        check_text(function.module, rows[i][2]);
        check_text(function.signature, rows[i][3]);
    }
    const char *others[] = {"RhpNewFast", "__GetNonGCStaticBase_shop_Work", "WKS::gc_heap::a__b(int)"};
    for (size_t i = 0; i < TL_COUNT_OF(others); i++) {
        tl_function function = {0};
        CU_ASSERT(tl_demangle_method(test_arena(), others[i], "shop", &function) && !function.name);
    }
}

static void native_types_get_their_names_back(void) {
    static const char *const rows[][2] = {
        {"String", "System.String"},
        {"__Array<__Array<UInt8>>", "System.Byte[][]"},
        {"Boxed_shop_Shop_Work__LoadAsync_d__5", "Shop.Work+<LoadAsync>d__5"},
        {"__Array<S_P_CoreLib_System_Collections_Generic_Dictionary_2_Entry<String__shop_Shop_Upload>>",
         "System.Collections.Generic.Dictionary`2+Entry[System.String,Shop.Upload][]"},
        {"S_P_CoreLib_System_Func_2<Int32____Array<Bool>>", "System.Func`2[System.Int32,System.Boolean[]]"},
    };
    for (size_t i = 0; i < TL_COUNT_OF(rows); i++) {
        tl_demangled_type type;
        CU_ASSERT_FATAL(tl_demangle_type(test_arena(), rows[i][0], "shop", &type));
        check_text(type.name, rows[i][1]);
    }
}

static void any_name_is_safe(void) {
    static const char *const pieces[] = {
        "<",    ">",   "[",   "]",   "`", "2", "+", ".", ",",        "_",    "__",    "___c",  "_b__", "_g__",
        "_d__", "b__", "d__", "g__", "|", "@", "$", "A", "__Array<", "S_P_", "shop_", "Int32", "  <"};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[256] = "";
        for (uint64_t left = 1 + test_random(&seed) % 14; left; left--)
            strncat(text, pieces[test_random(&seed) % TL_COUNT_OF(pieces)], 16);
        const char *name = tl_copy_string(test_arena(), text);
        tl_function function = {
            .name = name, .signature = name, .type_length = (uint32_t)(test_random(&seed) % strlen(name))};
        CU_ASSERT_FATAL(tl_set_display_name(test_arena(), &function) && function.display);
        CU_ASSERT_FATAL(tl_demangle_type(test_arena(), name, "shop", &(tl_demangled_type){0}));
        CU_ASSERT_FATAL(tl_demangle_method(test_arena(), name, "shop", &function));
        CU_ASSERT_FATAL(function.type_length <= strlen(function.name));
    }
}

SUITE(names) {
    RUN(generated_names_read_as_their_source);
    RUN(a_closures_name_gives_its_line);
    RUN(helpers_do_the_work_of_one_module_function);
    RUN(native_methods_get_their_names_back);
    RUN(native_types_get_their_names_back);
    RUN(any_name_is_safe);
}
