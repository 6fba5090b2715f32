#include "options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "usage: classify [OPTION]... WEIGHTS.safetensors LABELS.txt PHOTO [DUMP]\n"
                            "  --device-class gpu|software\n"
                            "  --fast-paths checked|trusted|off\n"
                            "  --precision declared|float16\n";

static bool refuse(const char *problem, const char *subject) {
    fprintf(stderr, "%s%s\n%s", problem, subject, usage);
    return false;
}

static bool parse_flag(Options *options, const char *flag, const char *value) {
    if (strcmp(flag, "--device-class") == 0) {
        options->device_class = strcmp(value, "gpu") == 0        ? WNNDeviceClass_GPU
                                : strcmp(value, "software") == 0 ? WNNDeviceClass_Software
                                                                 : WNNDeviceClass_Undefined;
        return options->device_class || refuse(flag, " takes gpu or software");
    }
    if (strcmp(flag, "--fast-paths") == 0) {
        options->fast_paths = strcmp(value, "checked") == 0   ? WNNFastPathMode_Checked
                              : strcmp(value, "trusted") == 0 ? WNNFastPathMode_Trusted
                              : strcmp(value, "off") == 0     ? WNNFastPathMode_Off
                                                              : WNNFastPathMode_Undefined;
        return options->fast_paths || refuse(flag, " takes checked, trusted or off");
    }
    if (strcmp(flag, "--precision") == 0) {
        options->precision = strcmp(value, "declared") == 0  ? WNNPrecision_Declared
                             : strcmp(value, "float16") == 0 ? WNNPrecision_Float16
                                                             : WNNPrecision_Undefined;
        return options->precision || refuse(flag, " takes declared or float16");
    }
    return refuse("there is no option ", flag);
}

bool options_parse(Options *options, int argc, char **argv) {
    *options = (Options){0};
    const char **paths[] = {&options->weights, &options->labels, &options->photo, &options->dump};
    size_t count = 0;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0) {
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        } else if (strncmp(argv[i], "--", 2) == 0) {
            if (!parse_flag(options, argv[i], i + 1 < argc ? argv[i + 1] : "")) return false;
            i++;
        } else if (count < sizeof paths / sizeof *paths) {
            *paths[count++] = argv[i];
        } else {
            return refuse("one path too many: ", argv[i]);
        }
    }
    return options->photo || refuse("three paths are needed", "");
}
