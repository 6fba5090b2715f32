/* The command line of classify. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include <stdbool.h>
#include <webnn.h>

typedef struct Options {
    const char *weights, *labels, *photo;
    const char *dump; /* or NULL */
    /* Each is Undefined unless it was given, which the library takes for its default. */
    WNNDeviceClass device_class;
    WNNFastPathMode fast_paths;
    WNNPrecision precision;
} Options;

/* If the arguments are wrong, it says why on stderr and returns false. --help ends the program. */
bool options_parse(Options *options, int argc, char **argv);

#endif
