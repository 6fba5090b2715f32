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
#define WNN_VERSION WNN_MAKE_VERSION(@MAJOR@, @MINOR@, @PATCH@)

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
