/* The types and functions of webnn.h as data. tools/reflect.py writes the tables from webnn.json. */
#ifndef REFLECTION_H
#define REFLECTION_H

#include "harness.h"

typedef enum Kind { INTEGER, REAL, BOOLEAN, ENUM, FLAGS, STRING, HANDLE, STRUCT, CALLBACK, OPAQUE } Kind;

/* How a member holds its type. An array has a count, and bytes have a size. */
typedef enum Form { VALUE, POINTER, ARRAY, BYTES, CHAIN } Form;

typedef struct Type Type;

/* A field or a parameter. */
typedef struct Member {
    const char *name;
    const Type *type;
    Form form;
    size_t offset, length_offset;
    bool nullable;
    bool writable; /* of what a pointer leads to */
} Member;

struct Type {
    const char *name;
    Kind kind;
    size_t size;

    /* Of a struct. Both lists end with a zero. */
    const Member *members;
    const Type *const *extensions;
    void (*initialize)(void *place);

    /* Of a handle. */
    void (*add_ref)(void *handle);
    void (*release)(void *handle);

    /* Of an enum. */
    uint32_t last;

    /* Of a callback that has userdata. One with a status fills the Completion in the first, if there is one.
     */
    WNNProc listener;
};

typedef struct Export {
    const char *name;
    const Type *arguments; /* a struct of its parameters */
    const Type *result;
    void (*call)(void *arguments, void *result);
    bool uses_device; /* its timeline is not the caller's own */
} Export;

extern const Type type_WNNBuffer, type_WNNSType, type_WNNTexture;
extern const Export exports[];
extern const size_t export_count;

#endif
