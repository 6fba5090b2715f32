#include <array>
#include <cstdio>
#include <webnn.hpp>

int main() {
    wnn::Instance instance = wnn::createInstance();
    wnn::Context context = instance.createContext();

    wnn::GraphBuilder builder = context.createGraphBuilder();
    wnn::Operand x = builder.input("x", {wnn::OperandDataType::Float32, {4}});
    wnn::Graph graph = builder.build({{"y", builder.relu(x)}});

    wnn::TensorDescriptor descriptor{x.getDataType(), x.getShape()};
    descriptor.readable = descriptor.writable = true;
    wnn::Tensor in = context.createTensor(descriptor), out = context.createTensor(descriptor);

    std::array<float, 4> data{-1, 2, -3, 4};
    context.writeTensor(in, data);
    context.dispatch(graph, {{"x", in}}, {{"y", out}});
    context.readTensor(out, data);
    if (wnn::getLastError().status != wnn::Status::Success) return 1;
    std::printf("%g %g %g %g\n", data[0], data[1], data[2], data[3]); // 0 2 0 4
}
