#include <stdio.h>
#include <webnn.h>

int main(void) {
    WNNInstance instance = wnnCreateInstance(NULL);
    WNNContext context = wnnInstanceCreateContext(instance, NULL);

    /* y = relu(x). Errors are logged and carry over to later calls, so one check at the end is enough. */
    const uint32_t shape[] = {4};
    WNNOperandDescriptor type = {.dataType = WNNOperandDataType_Float32, .rank = 1, .shape = shape};
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = wnnGraphBuilderInput(builder, WNN_STRING("x"), &type);
    WNNNamedOperand y = {.name = WNN_STRING("y"), .operand = wnnGraphBuilderRelu(builder, x, NULL)};
    WNNGraph graph = wnnGraphBuilderBuild(builder, 1, &y, NULL);

    WNNTensorDescriptor tensor = {.dataType = type.dataType, .rank = 1, .shape = shape};
    tensor.readable = tensor.writable = WNN_TRUE;
    WNNNamedTensor in = {.name = WNN_STRING("x"), .tensor = wnnContextCreateTensor(context, &tensor)};
    WNNNamedTensor out = {.name = WNN_STRING("y"), .tensor = wnnContextCreateTensor(context, &tensor)};

    float data[] = {-1, 2, -3, 4};
    wnnContextWriteTensor(context, in.tensor, data, sizeof data);
    wnnContextDispatch(context, graph, 1, &in, 1, &out, NULL);
    wnnContextReadTensor(context, out.tensor, data, sizeof data);
    int failed = wnnGetLastError().status != WNNStatus_Success;
    if (!failed) printf("%g %g %g %g\n", data[0], data[1], data[2], data[3]); /* 0 2 0 4 */

    wnnTensorRelease(in.tensor);
    wnnTensorRelease(out.tensor);
    wnnOperandRelease(x);
    wnnOperandRelease(y.operand);
    wnnGraphRelease(graph);
    wnnGraphBuilderRelease(builder);
    wnnContextRelease(context);
    wnnInstanceRelease(instance);
    return failed;
}
