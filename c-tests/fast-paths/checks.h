/* The tests of fast paths that run on every kind of device, and what they need of it. They expect the recent
 * lavapipe with subgroups of 8, whose fast paths are known, so that none can be left out unnoticed. */
#ifndef CHECKS_H
#define CHECKS_H

#include "problems.h"
#include "saboteur.h"

/* The device's part: a context of `instance` behind the saboteur, and whether it should have a path. */
WNNContext create_context(const WNNContextOptions *options);
bool offers(WNNFastPath path);

#define EACH_PATH(path)                                                                                      \
    for (WNNFastPath path = WNNFastPath_NativeFloat16; path <= WNNFastPath_PackedDot; path++)
#define EACH_OFFERED(path)                                                                                   \
    EACH_PATH (path)                                                                                         \
        if (offers(path))

/* Each replaces `instance` and `context`, which gets the GPU schedules, and clears the log. */
void reopen(WNNFastPathMode mode);
/* With what the current context has cached. */
void reopen_with_cache(WNNFastPathMode mode);

WNNFastPathState state_of(WNNFastPath path);

/* How many lines of the log say that `path` is being switched off, for a reason that contains `text`. */
int switched_off(WNNFastPath path, const char *text);

void the_mode_decides_the_first_state(void);
void a_sound_path_is_checked_once_and_used(void);
void a_wrong_path_is_switched_off_unless_trusted(void);
void a_path_that_does_not_compile_is_switched_off(void);
void a_slow_path_is_switched_off(void);
void all_paths_can_be_checked_before_any_build(void);
void an_async_build_checks_its_paths(void);
void a_cancelled_check_leaves_no_verdict(void);

#define TESTS_OF_CHECKS                                                                                      \
    TEST(the_mode_decides_the_first_state), TEST(a_sound_path_is_checked_once_and_used),                     \
        TEST(a_wrong_path_is_switched_off_unless_trusted),                                                   \
        TEST(a_path_that_does_not_compile_is_switched_off), TEST(a_slow_path_is_switched_off),               \
        TEST(all_paths_can_be_checked_before_any_build), TEST(an_async_build_checks_its_paths),              \
        TEST(a_cancelled_check_leaves_no_verdict)

#endif
