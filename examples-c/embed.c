#include <stdio.h>
#include <webnn.h>

int main(int argc, char **argv) {
    /* Errors are logged and carry over to later calls, so one check at the end is enough. */
    WNNInstance instance = wnnCreateInstance(NULL);
    WNNContext context = wnnInstanceCreateContext(instance, NULL);
    WNNStringView path = {argc > 1 ? argv[1] : "model.onnx", WNN_STRLEN};
    WNNModel model = wnnInstanceLoadOnnxFile(instance, path, NULL);
    WNNNamedDimension sizes[] = {{.name = WNN_STRING("batch_size"), .size = 1},
                                 {.name = WNN_STRING("sequence_length"), .size = 4}};
    WNNImportOptions options = {.dimensionCount = 2, .dimensions = sizes};
    WNNGraph graph = wnnContextBuildModel(context, model, &options, NULL);

    WNNTensorDescriptor tokens = {.dataType = WNNOperandDataType_Int64, .writable = WNN_TRUE,
                                  .rank = 2, .shape = (uint32_t[]){1, 4}};
    WNNTensorDescriptor vectors = {.dataType = WNNOperandDataType_Float32, .readable = WNN_TRUE,
                                   .rank = 3, .shape = (uint32_t[]){1, 4, 384}};
    WNNNamedTensor in[] = {{.name = WNN_STRING("input_ids")}, {.name = WNN_STRING("attention_mask")},
                           {.name = WNN_STRING("token_type_ids")}};
    WNNNamedTensor out = {.name = WNN_STRING("last_hidden_state")};
    const int64_t data[3][4] = {{101, 7592, 2088, 102}, {1, 1, 1, 1}, {0}}; /* [CLS] hello world [SEP] */
    for (int i = 0; i < 3; i++) in[i].tensor = wnnContextCreateTensor(context, &tokens);
    out.tensor = wnnContextCreateTensor(context, &vectors);

    float result[4 * 384];
    for (int i = 0; i < 3; i++) wnnContextWriteTensor(context, in[i].tensor, data[i], sizeof data[i]);
    wnnContextDispatch(context, graph, 3, in, 1, &out, NULL);
    wnnContextReadTensor(context, out.tensor, result, sizeof result);
    int failed = wnnGetLastError().status != WNNStatus_Success;
    if (!failed) printf("%.3f %.3f %.3f\n", result[0], result[1], result[2]);

    for (int i = 0; i < 3; i++) wnnTensorRelease(in[i].tensor);
    wnnTensorRelease(out.tensor);
    wnnGraphRelease(graph);
    wnnModelRelease(model);
    wnnContextRelease(context);
    wnnInstanceRelease(instance);
    return failed;
}
