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
 * extension structs; one that the function does not know, or that comes twice, is an error. A struct
 * that a function fills needs its `_INIT` too, since the function reads its chain.
 *
 * **Timelines.** The *content* timeline is the calling thread: the effect is there on return. The
 * *context* timeline runs work that has no queue, such as compiling. Each *queue* is a timeline on
 * which writes, dispatches, copies and reads take effect in the order of their submission.
 *
 * **Threads.** A graph builder or a command encoder is for one thread at a time. All other objects
 * may be used by many at once. Callbacks run with no lock held and may call the library.
 *
 * **Versions.** A program runs on any library of the same major version that is not older than its
 * header. Functions, enum values, flags and extension structs are added, and nothing else changes: a
 * struct grows only through its chain. So expect enum values and flags that this header lacks.
 */
