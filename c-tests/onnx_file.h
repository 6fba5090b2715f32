/* Writes the smallest of ONNX models. */
#ifndef ONNX_FILE_H
#define ONNX_FILE_H

#include <stddef.h>

/* A protobuf message of less than 128 bytes, so that every length in it takes one byte. */
typedef struct Message {
    size_t size;
    unsigned char bytes[128];
} Message;

/* y = operator(x, 3), where x and y are float32[length]. Its property "k" is "v". */
Message onnx_file(const char *operator);

/* The same, but nothing defines the second operand. */
Message onnx_file_without_weight(const char *operator);

#endif
