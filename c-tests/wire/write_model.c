/* Writes y = 3 * x as an ONNX file, for the example's test. */
#include "harness.h"
#include "onnx_file.h"

int main(int argc, char **argv) {
    Message model = onnx_file("Mul");
    FILE *file = argc == 2 ? fopen(argv[1], "wb") : NULL;
    CHECK(file && fwrite(model.bytes, 1, model.size, file) == model.size && fclose(file) == 0);
    return EXIT_SUCCESS;
}
