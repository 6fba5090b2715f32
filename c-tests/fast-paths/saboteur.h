/* Stands between the library and a device, and spoils the shaders of one fast path as a bad driver would.
 * saboteur.c has what the hosts share, spirv.c patches SPIR-V, and webgpu.c patches WGSL. */
#ifndef SABOTEUR_H
#define SABOTEUR_H

#include "harness.h"

/* A shader counts for one path: matrices if it has any, or else dot products, or else float16, or else this.
 */
#define PLAIN WNNFastPath_Undefined

typedef enum Damage { NO_DAMAGE, WRONG_RESULTS, DOES_NOT_COMPILE, SLOW } Damage;

/* Starts afresh. SLOW also takes PLAIN as its victim. */
void sabotage(WNNFastPath victim, Damage damage);

/* Has `hook` run once, in the thread that next hands the device a shader of the victim. */
void before_next_victim(void (*hook)(void));

/* How many of the path's shaders the device has been given since sabotage(). */
int shaders_of(WNNFastPath path);

/* The rest is for the interposers. */

/* Counts a shader, and says what to do to it. */
Damage on_shader(WNNFastPath path);
void on_pipeline(uint64_t pipeline, WNNFastPath path);
void on_dispatch(uint64_t pipeline);
/* Sleeps if the dispatches since the last submit were of a SLOW victim. */
void on_submit(void);

#endif
