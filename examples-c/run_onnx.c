/* Runs an ONNX model once, with every free dimension 1 and every input zero, and prints how its float32
 * outputs begin.
 *
 *     build/run-onnx model.onnx
 */
#include <stdio.h>
#include <stdlib.h>
#include <webnn.h>

static WNNNamedTensor tensor_for(WNNContext context, const WNNPortInfo *port) {
    WNNTensorDescriptor descriptor = WNN_TENSOR_DESCRIPTOR_INIT;
    descriptor.dataType = port->dataType;
    descriptor.rank = port->shape.rank;
    descriptor.shape = port->shape.sizes;
    descriptor.readable = descriptor.writable = WNN_TRUE;
    return (WNNNamedTensor){.name = port->name, .tensor = wnnContextCreateTensor(context, &descriptor)};
}

static WNNGraph build(WNNContext context, WNNModel model) {
    WNNImportOptions options = WNN_IMPORT_OPTIONS_INIT;
    options.dimensionCount = wnnModelGetFreeDimensionCount(model);
    WNNNamedDimension *dimensions = calloc(options.dimensionCount + 1, sizeof *dimensions);
    for (size_t i = 0; dimensions && i < options.dimensionCount; i++)
        dimensions[i] = (WNNNamedDimension){.name = wnnModelGetFreeDimensionName(model, i), .size = 1};
    options.dimensions = dimensions;
    WNNGraph graph = wnnContextBuildModel(context, model, &options, NULL);
    free(dimensions);
    return graph;
}

static void run(WNNContext context, WNNGraph graph) {
    size_t input_count = wnnGraphGetInputCount(graph), count = input_count + wnnGraphGetOutputCount(graph);
    WNNNamedTensor *tensors = calloc(count, sizeof *tensors);
    if (!tensors) exit(EXIT_FAILURE);
    for (size_t i = 0; i < count; i++) {
        WNNPortInfo port = WNN_PORT_INFO_INIT;
        if (i < input_count)
            wnnGraphGetInput(graph, i, &port);
        else
            wnnGraphGetOutput(graph, i - input_count, &port);
        tensors[i] = tensor_for(context, &port);
    }

    /* New tensors are zero. Real inputs go in here, with wnnContextWriteTensor(). */
    wnnContextDispatch(context, graph, input_count, tensors, count - input_count, tensors + input_count,
                       NULL);

    for (size_t i = input_count; i < count; i++) {
        WNNTensor tensor = tensors[i].tensor;
        size_t size = wnnTensorGetByteLength(tensor);
        float *values = wnnTensorGetDataType(tensor) == WNNOperandDataType_Float32 ? malloc(size) : NULL;
        printf("%.*s:", (int)tensors[i].name.length, tensors[i].name.data);
        if (values && wnnContextReadTensor(context, tensor, values, size) == WNNStatus_Success)
            for (size_t n = 0; n < 4 && n < size / sizeof *values; n++) printf(" %g", values[n]);
        printf("\n");
        free(values);
    }
    for (size_t i = 0; i < count; i++) wnnTensorRelease(tensors[i].tensor);
    free(tensors);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s MODEL.onnx\n", argv[0]);
        return 2;
    }
    /* Errors are logged to stderr. */
    WNNInstance instance = wnnCreateInstance(NULL);
    WNNModel model = wnnInstanceLoadOnnxFile(instance, (WNNStringView){argv[1], WNN_STRLEN}, NULL);
    WNNContext context = model ? wnnInstanceCreateContext(instance, NULL) : NULL;
    WNNGraph graph = context ? build(context, model) : NULL;
    wnnModelRelease(model);
    if (graph) run(context, graph);
    int failed = wnnGetLastError().status != WNNStatus_Success;

    wnnGraphRelease(graph);
    wnnContextRelease(context);
    wnnInstanceRelease(instance);
    return failed;
}
