# proto/NAME.proto becomes "proto/NAME.pb-c.h" and its code.
find_program(PROTOC_C NAMES protoc-c protoc REQUIRED)
find_path(PROTOBUF_C_INCLUDE protobuf-c/protobuf-c.h REQUIRED)
find_library(PROTOBUF_C NAMES libprotobuf-c.a protobuf-c REQUIRED)

# Generated while configuring, so that linters find the headers before anything is built.
file(GLOB schemas CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR} ${CMAKE_SOURCE_DIR}/proto/*.proto)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schemas})
set(proto_sources "")
foreach(schema IN LISTS schemas)
    string(REGEX REPLACE "\\.proto$" ".pb-c.c" code ${TRACELIFT_GENERATED}/${schema})
    list(APPEND proto_sources ${code})
    if(${CMAKE_SOURCE_DIR}/${schema} IS_NEWER_THAN ${code})
        execute_process(COMMAND ${PROTOC_C} --c_out=${TRACELIFT_GENERATED} ${schema}
                        WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} RESULT_VARIABLE status)
        if(NOT status EQUAL 0)
            message(FATAL_ERROR "${PROTOC_C} could not compile ${schema}")
        endif()
    endif()
endforeach()

add_library(tracelift-proto STATIC ${proto_sources})
target_include_directories(tracelift-proto SYSTEM PUBLIC ${TRACELIFT_GENERATED} ${PROTOBUF_C_INCLUDE})
target_link_libraries(tracelift-proto PUBLIC ${PROTOBUF_C})
target_link_libraries(tracelift-core PUBLIC tracelift-proto)
