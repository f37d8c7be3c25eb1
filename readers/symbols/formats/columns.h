// The columns of the metadata tables that are read, by their position (ECMA-335 partition II, chapter 22).
#pragma once

enum {
    TYPE_FLAGS,
    TYPE_NAME,
    TYPE_NAMESPACE,
    TYPE_BASE,
    TYPE_FIELDS,
    TYPE_METHODS
};
enum {
    REFERENCE_SCOPE
}; // A TypeRef's name and namespace are where a TypeDef's are.
enum {
    METHOD_ADDRESS,
    METHOD_CODE_FLAGS,
    METHOD_FLAGS,
    METHOD_NAME,
    METHOD_SIGNATURE
};
enum {
    FIELD_FLAGS,
    FIELD_NAME,
    FIELD_SIGNATURE
};
enum {
    MEMBER_PARENT,
    MEMBER_NAME,
    MEMBER_SIGNATURE
};
enum {
    ATTRIBUTE_OWNER,
    ATTRIBUTE_CONSTRUCTOR,
    ATTRIBUTE_VALUE
};
enum {
    NESTED_TYPE,
    ENCLOSING_TYPE
};
enum {
    ASSEMBLY_REF_NAME = 6
};
