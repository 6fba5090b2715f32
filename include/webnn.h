/* SPDX-License-Identifier: MIT OR Apache-2.0 */
/* Generated from the sources in ffi/ by `make header`. */

/**
 * @file
 * libwebnn: W3C WebNN (https://www.w3.org/TR/webnn/) for C, in the manner of webgpu.h.
 *
 * **Ownership.** Handles are counted references. A function that returns one gives the caller a
 * reference to release, in any order: the library holds its own references to what it needs.
 * Pointers are read only during the call, unless the function says otherwise.
 *
 * **Errors.** A refused call changes nothing. Its error is *reported*: wnnGetLastError() returns it
 * on that thread, and it goes to the thread's innermost error scope of the context or else to the
 * log. A `NULL` handle, an unknown enum value or flag, a boolean other than 0 or 1 and a string
 * that is not UTF-8 are each a @ref WNNStatus_TypeError.
 *
 * **Operators.** A builder call that fails returns an invalid operand, never `NULL`. An operator
 * with an invalid operand returns another without a report, and wnnGraphBuilderBuild() fails with
 * the first cause, so one check at the end is enough.
 *
 * **Structs.** Start each from its `_INIT` macro, which holds the defaults. `NULL` options mean the
 * same, and so does `Undefined` for an enum that has a default. A zero is a zero. An optional array
 * is absent if its pointer is `NULL`, and empty if only its count is 0. `nextInChain` links
 * extension structs; one that the function does not know, or that comes twice, is an error.
 *
 * **Timelines.** The *content* timeline is the calling thread: the effect is there on return. The
 * *context* timeline runs work that has no queue, such as compiling. Each *queue* is a timeline on
 * which writes, dispatches, copies and reads take effect in the order of their submission.
 *
 * **Threads.** A graph builder or a command encoder is for one thread at a time. All other objects
 * may be used by many at once. Callbacks run with no lock held and may call the library.
 */

#ifndef WEBNN_H_
#define WEBNN_H_

#include <stddef.h>
#include <stdint.h>

/** Define `WNN_SHARED_LIBRARY` to import the functions from a DLL. */
#if defined(_WIN32) && defined(WNN_SHARED_LIBRARY)
#define WNN_EXPORT __declspec(dllimport)
#else
#define WNN_EXPORT
#endif

/** Marks a handle or a pointer that may be `NULL`. */
#ifndef WNN_NULLABLE
#define WNN_NULLABLE
#endif

#define WNN_COMMA_ ,
#ifdef __cplusplus
#define WNN_MAKE_STRUCT_(type, value) (type value)
#else
#define WNN_MAKE_STRUCT_(type, value) ((type)value)
#endif

/** Packs a version into a number that compares as versions do. */
#define WNN_MAKE_VERSION(major, minor, patch) ((major) * 1000000u + (minor) * 1000u + (patch))

/** The version of this header. wnnGetVersion() gives that of the library. */
#define WNN_VERSION WNN_MAKE_VERSION(0, 1, 0)

/** The @ref WNNStringView of a null-terminated string. */
#define WNN_STRING(text) WNN_MAKE_STRUCT_(WNNStringView, {(text) WNN_COMMA_ WNN_STRLEN})

/** The @ref WNNNumber of a double. */
#define WNN_DOUBLE(value) \
    WNN_MAKE_STRUCT_(WNNNumber, {WNNNumberType_Double WNN_COMMA_ (value) WNN_COMMA_ 0 WNN_COMMA_ 0})

/** The @ref WNNNumber of a signed integer. */
#define WNN_INT64(value) \
    WNN_MAKE_STRUCT_(WNNNumber, {WNNNumberType_Int64 WNN_COMMA_ 0 WNN_COMMA_ (value) WNN_COMMA_ 0})

/** The @ref WNNNumber of an unsigned integer. */
#define WNN_UINT64(value) \
    WNN_MAKE_STRUCT_(WNNNumber, {WNNNumberType_Uint64 WNN_COMMA_ 0 WNN_COMMA_ 0 WNN_COMMA_ (value)})

/** A set of bits. */
typedef uint64_t WNNFlags;

/** @ref WNN_TRUE or @ref WNN_FALSE, and no other value. */
typedef uint32_t WNNBool;

/** The true @ref WNNBool. */
#define WNN_TRUE (UINT32_C(1))

/** The false @ref WNNBool. */
#define WNN_FALSE (UINT32_C(0))

/** The length of a @ref WNNStringView that ends at a null character. */
#define WNN_STRLEN (SIZE_MAX)

/** How a call or a future ended. Errors have the names of the specification's exceptions. */
typedef enum WNNStatus {
    WNNStatus_Undefined = 0,
    WNNStatus_Success = 1,
    /** An argument is wrong. */
    WNNStatus_TypeError = 2,
    /** An object is destroyed, lost or already built. */
    WNNStatus_InvalidStateError = 3,
    /** No adapter or device can do what was asked. */
    WNNStatus_NotSupportedError = 4,
    /** A valid graph could not be built. */
    WNNStatus_OperationError = 5,
    /** The device or the library failed. */
    WNNStatus_UnknownError = 6,
    /** The device or the host has no room. */
    WNNStatus_OutOfMemory = 7,
    WNNStatus_Force32 = 0x7FFFFFFF
} WNNStatus;

/** The type of an extension struct. The struct's `_INIT` macro sets it. */
typedef enum WNNSType {
    WNNSType_Undefined = 0,
    WNNSType_ContextLimits = 1,
    WNNSType_Force32 = 0x7FFFFFFF
} WNNSType;

/**
 * UTF-8 text. `{NULL, WNN_STRLEN}` and any view of length 0 are the empty string.
 *
 * A view from the library has an explicit length and may have no terminator: print it with `%.*s`.
 */
typedef struct WNNStringView {
    const char *data;
    /** In bytes. Default: `WNN_STRLEN`. */
    size_t length;
} WNNStringView;

/** The defaults of @ref WNNStringView. */
#define WNN_STRING_VIEW_INIT WNN_MAKE_STRUCT_(WNNStringView, { \
    /*.data=*/NULL WNN_COMMA_ \
    /*.length=*/WNN_STRLEN WNN_COMMA_ \
})

/** Any function of the library. Cast it to the function's own `WNNProc...` type to call it. */
typedef void (*WNNProc)(void);

/** The first member of every extension struct, and the link to the next one. */
typedef struct WNNChainedStruct {
    struct WNNChainedStruct *next;
    WNNSType sType;
} WNNChainedStruct;

/** The defaults of @ref WNNChainedStruct. */
#define WNN_CHAINED_STRUCT_INIT WNN_MAKE_STRUCT_(WNNChainedStruct, { \
    /*.next=*/NULL WNN_COMMA_ \
    /*.sType=*/WNNSType_Undefined WNN_COMMA_ \
})

typedef WNNStatus (*WNNProcGetLastError)(WNNStringView *WNN_NULLABLE message);

typedef WNNProc (*WNNProcGetProcAddress)(WNNStringView name);

typedef uint32_t (*WNNProcGetVersion)(void);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Takes the latest error that a call reported on this thread. Calls that succeed leave it in place.
 *
 * - Ownership: the message is valid until this thread next takes an error or pops an error scope.
 * - Errors: none of its own. The result is @ref WNNStatus_Success if there is no error to take.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnGetLastError(WNNStringView *WNN_NULLABLE message);

/**
 * The function of this header that has the name, or `NULL` if there is none.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNProc wnnGetProcAddress(WNNStringView name);

/**
 * The version of the library, in the form of @ref WNN_MAKE_VERSION.
 *
 * - Ownership: unchanged.
 * - Errors: none.
 * - Timeline: content.
 */
WNN_EXPORT uint32_t wnnGetVersion(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* WEBNN_H_ */
