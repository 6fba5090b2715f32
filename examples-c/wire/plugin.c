/* The child that host.c starts. It imports and compiles a model, and runs it on the host's buffers whenever
 * the host asks. Its arguments are the model's file and the size of its free dimensions. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sandbox.h"
#include "socket_transport.h"

static WNNGraph build(WNNContext context, WNNModel model, uint32_t size) {
    WNNImportOptions options = WNN_IMPORT_OPTIONS_INIT;
    options.dimensionCount = wnnModelGetFreeDimensionCount(model);
    WNNNamedDimension *dimensions = calloc(options.dimensionCount + 1, sizeof *dimensions);
    for (size_t i = 0; dimensions && i < options.dimensionCount; i++)
        dimensions[i] = (WNNNamedDimension){.name = wnnModelGetFreeDimensionName(model, i), .size = size};
    options.dimensions = dimensions;
    WNNGraph graph = wnnContextBuildModel(context, model, &options, NULL);
    free(dimensions);
    return graph;
}

/* A tensor for the port, at the start of a loan. */
static WNNNamedTensor borrow(WNNContext context, const char *name, const WNNPortInfo *port) {
    WNNBuffer buffer = wnnContextBorrowBuffer(context, &(WNNBorrowDescriptor){.name = WNN_STRING(name)});
    WNNBufferViewDescriptor view = {
        .dataType = port->dataType, .rank = port->shape.rank, .shape = port->shape.sizes};
    WNNNamedTensor tensor = {.name = port->name, .tensor = wnnBufferCreateView(buffer, &view)};
    wnnBufferRelease(buffer);
    return tensor;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "%s is for wire-host to start\n", argv[0]);
        return 2;
    }
    WNNInstance instance = wnnCreateInstance(NULL);
    printf("the plug-in finds %zu adapters\n", wnnInstanceGetAdapterCount(instance));
    fflush(stdout);

    WNNWireTransport transport = socket_transport(WIRE_SOCKET);
    WNNContext context = wnnInstanceCreateWireContext(instance, &transport, NULL);
    WNNModel model = context ? wnnInstanceLoadOnnxFile(instance, WNN_STRING(argv[1]), NULL) : NULL;
    WNNGraph graph = model ? build(context, model, (uint32_t)atoi(argv[2])) : NULL;
    if (!graph) return EXIT_FAILURE;

    WNNPortInfo input_port = WNN_PORT_INFO_INIT, output_port = WNN_PORT_INFO_INIT;
    wnnGraphGetInput(graph, 0, &input_port);
    wnnGraphGetOutput(graph, 0, &output_port);
    WNNNamedTensor input = borrow(context, "input", &input_port);
    WNNNamedTensor output = borrow(context, "output", &output_port);

    /* The pass crosses the wire in the first frame. From then on, a submit is a few bytes. */
    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    wnnCommandEncoderDispatch(encoder, graph, 1, &input, 1, &output, NULL);
    WNNCommandBuffer pass = wnnCommandEncoderFinish(encoder, NULL);
    WNNSubmitDescriptor submit = {.commandBufferCount = 1, .commandBuffers = &pass};
    WNNQueue queue = wnnContextGetQueue(context, 0);

    for (char signal; read(FRAME_SOCKET, &signal, 1) == 1;) {
        bool is_done = wnnQueueSubmit(queue, &submit) == WNNStatus_Success &&
                       wnnQueueAwaitWorkDone(queue) == WNNStatus_Success;
        if (!is_done || write(FRAME_SOCKET, &signal, 1) != 1) return EXIT_FAILURE;
    }
    /* The host frees all that a client holds, however it ends. */
    return EXIT_SUCCESS;
}
