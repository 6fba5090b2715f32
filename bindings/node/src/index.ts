export { MLGraphBuilder } from "./builder.js";
export { MLContext } from "./context.js";
export { MLGraph } from "./graph.js";
export { ML, ml } from "./ml.js";
export { MLOperand } from "./operand.js";
export { MLTensor } from "./tensor.js";
export type * from "./generated/types.js";
export type * from "./limit-types.js";
export type * from "./types.js";
