#include "approximate.h"

#include <stdlib.h>
#include <string.h>

/* The numbers are those of the SPIR-V specification, and of its instruction set GLSL.std.450. */
enum { HEADER_WORDS = 5, BOUND_WORD = 3, ONE = 0x3f800000, LEAST_NORMAL = 0x00800000 };
enum { EXT_INST_IMPORT = 11, EXT_INST = 12, TYPE_FLOAT = 22, CONSTANT = 43, F_MUL = 133, F_DIV = 136 };
enum { F_ABS = 4, SQRT = 31, INVERSE_SQRT = 32, STEP = 48 };

#define OPCODE(word) ((word) % 0x10000)
#define LENGTH(word) ((word) / 0x10000)

static void append(Approximation *out, const uint32_t *words, size_t count) {
    memcpy(out->code + out->length, words, count * sizeof *words);
    out->length += count;
}

/* Appends an instruction whose result is `result`, or a new name if that is 0. Returns the name. */
static uint32_t emit(Approximation *out, uint32_t opcode, uint32_t type, uint32_t result,
                     const uint32_t *operands, uint32_t count) {
    uint32_t name = result ? result : out->code[BOUND_WORD]++;
    append(out, (uint32_t[]){(count + 3) << 16 | opcode, type, name}, 3);
    append(out, operands, count);
    return name;
}

#define EMIT(opcode, result, ...)                                                                            \
    emit(&out, opcode, type, result, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / 4)

Approximation approximate_module(const uint32_t *code, size_t length) {
    Approximation out = {.code = malloc(8 * length * sizeof *code)};
    uint32_t glsl = 0, type = 0, one = 0, least_normal = 0;
    append(&out, code, HEADER_WORDS);
    for (const uint32_t *word = code + HEADER_WORDS; word < code + length; word += LENGTH(*word)) {
        uint32_t opcode = OPCODE(*word);
        if (opcode == F_DIV && word[1] == type) {
            uint32_t reciprocal = EMIT(F_DIV, 0, one, word[4]);
            uint32_t size = EMIT(EXT_INST, 0, glsl, F_ABS, reciprocal);
            uint32_t is_normal = EMIT(EXT_INST, 0, glsl, STEP, least_normal, size);
            uint32_t flushed = EMIT(F_MUL, 0, reciprocal, is_normal);
            EMIT(F_MUL, word[2], word[3], flushed);
            out.instructions++;
        } else if (opcode == EXT_INST && word[1] == type && word[4] == SQRT) {
            /* The step is 1. It keeps the driver from seeing a root again. */
            uint32_t inverse = EMIT(EXT_INST, 0, glsl, INVERSE_SQRT, word[5]);
            uint32_t step = EMIT(EXT_INST, 0, glsl, STEP, least_normal, inverse);
            uint32_t flushed = EMIT(F_MUL, 0, inverse, step);
            EMIT(F_DIV, word[2], one, flushed);
            out.instructions++;
        } else {
            append(&out, word, LENGTH(*word));
        }
        if (opcode == EXT_INST_IMPORT) glsl = word[1];
        if (opcode == TYPE_FLOAT && word[2] == 32) {
            type = word[1];
            one = EMIT(CONSTANT, 0, ONE);
            least_normal = EMIT(CONSTANT, 0, LEAST_NORMAL);
        }
    }
    return out;
}
