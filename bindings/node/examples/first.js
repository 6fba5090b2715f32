// Computes relu(x · w) for one row x.

import "libwebnn/global";

const context = await navigator.ml.createContext();
const builder = new MLGraphBuilder(context);
const x = builder.input("x", { dataType: "float32", shape: [1, 2] });
const w = builder.constant({ dataType: "float32", shape: [2, 2] }, Float32Array.of(1, -2, 3, -4));
const graph = await builder.build({ y: builder.relu(builder.matmul(x, w)) });

const input = await context.createTensor({ dataType: "float32", shape: [1, 2], writable: true });
const output = await context.createTensor({ dataType: "float32", shape: [1, 2], readable: true });
context.writeTensor(input, Float32Array.of(10, 1));
context.dispatch(graph, { x: input }, { y: output });
console.log(new Float32Array(await context.readTensor(output)).join(" "));
