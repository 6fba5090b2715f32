import { contexts, type MLContext } from "./context.js";
import * as convert from "./convert.js";
import { fittingBytes, operandDescriptor } from "./descriptor.js";
import { attempt, invalidState } from "./errors.js";
import { operandDataType } from "./generated/enums.js";
import { OPERATORS } from "./generated/operators.js";
import type { MLOperandDataType, MLOperators } from "./generated/types.js";
import { wrapGraph, type MLGraph } from "./graph.js";
import { Interface, promising, requireArguments } from "./interface.js";
import { native, type Answer, type Handle, type NativeGraph, type NativeOperand } from "./native.js";
import { operands, wrapOperand, type MLOperand } from "./operand.js";
import { requireUsable, tensors, type MLTensor } from "./tensor.js";
import type { Timeline } from "./timeline.js";
import type { AllowSharedBufferSource, MLNamedOperands, MLNumber, MLOperandDescriptor } from "./types.js";

interface Builder {
  readonly id: symbol;
  readonly timeline: Timeline;
  readonly handle: Handle<"builder">;
  hasBuilt: boolean;
}

const namedOperands = convert.record(operands.convert);

/* eslint-disable @typescript-eslint/no-unsafe-declaration-merging, @typescript-eslint/no-empty-object-type --
   the operators are added to the prototype below */
export interface MLGraphBuilder extends MLOperators {}

/** Builds one graph. It stays usable after a call that it refuses. */
export class MLGraphBuilder {
  constructor(context: MLContext) {
    const timeline = contexts.convert(context, "MLGraphBuilder: context");
    timeline.requireAlive("MLGraphBuilder");
    const handle = attempt(() => native.builder.create(timeline.handle));
    builders.wrap({ id: Symbol(), timeline, handle, hasBuilt: false }, this);
  }

  /** An input of the graph, with a name that is not empty and that no other input has. */
  input(name: string, descriptor: MLOperandDescriptor): MLOperand {
    const builder = builders.self(this);
    const converted = convert.string(name, "input: name");
    const described = operandDescriptor(descriptor, "input: descriptor");
    return addSource(builder, "input", () => native.builder.input(builder.handle, converted, described));
  }

  /** A constant with a copy of `buffer`. */
  constant(descriptor: MLOperandDescriptor, buffer: AllowSharedBufferSource): MLOperand;
  /** A scalar that holds `value`, cast to the data type. */
  constant(dataType: MLOperandDataType, value: MLNumber): MLOperand;
  /** A constant with the contents of a tensor from `createConstantTensor()`. */
  constant(tensor: MLTensor): MLOperand;
  constant(first: unknown, ...rest: unknown[]): MLOperand {
    const builder = builders.self(this);
    if (rest.length === 0) return tensorConstant(builder, first);
    const isDictionary = first === undefined || first === null || convert.isObject(first);
    return (isDictionary ? bufferConstant : scalarConstant)(builder, first, rest[0]);
  }

  /** Compiles what the outputs depend on. Once it has accepted them, the builder refuses every further call. */
  build(outputs: MLNamedOperands): Promise<MLGraph> {
    return promising(() => {
      const builder = builders.self(this);
      const named = [...namedOperands(outputs, "build: outputs")];
      requireOpen(builder, "build");
      if (named.length === 0) throw new TypeError("build: there are no outputs.");
      for (const [name, { builderId, isComputed }] of named) {
        const where = `build: output ${JSON.stringify(name)}`;
        if (name === "") throw new TypeError("build: the name of an output is empty.");
        if (builderId !== builder.id) throw new TypeError(`${where} is from another builder.`);
        if (!isComputed)
          throw new TypeError(`${where} is an input or a constant: pass it through identity().`);
      }
      builder.hasBuilt = true;
      const { timeline, handle } = builder;
      const start = (answer: Answer<NativeGraph>): void => {
        native.builder.build(handle, named, answer);
        native.lifetime.release(handle);
      };
      return timeline.request("OperationError", start, (graph) => wrapGraph(timeline, graph));
    });
  }
}

function requireOpen(builder: Builder, method: string): void {
  builder.timeline.requireAlive(method);
  if (builder.hasBuilt) throw invalidState(`${method}: the builder has already built its graph.`);
}

/** Adds an input or a constant. */
function addSource(builder: Builder, method: string, add: () => NativeOperand): MLOperand {
  requireOpen(builder, method);
  return wrapOperand(attempt(add), builder.id, false);
}

function bufferConstant(builder: Builder, descriptor: unknown, buffer: unknown): MLOperand {
  const described = operandDescriptor(descriptor, "constant: descriptor");
  const source = convert.buffer(buffer, "constant: buffer");
  return addSource(builder, "constant", () =>
    native.builder.constant(builder.handle, described, fittingBytes("constant", source, described)),
  );
}

function scalarConstant(builder: Builder, dataType: unknown, value: unknown): MLOperand {
  const type = operandDataType(dataType, "constant: dataType");
  const number = convert.number(value, "constant: value");
  return addSource(builder, "constant", () => native.builder.constantScalar(builder.handle, type, number));
}

function tensorConstant(builder: Builder, value: unknown): MLOperand {
  const tensor = tensors.convert(value, "constant: the only argument");
  requireUsable(tensor, builder.timeline, "constant: the tensor");
  if (!tensor.constant) throw new TypeError("constant: the tensor is not from createConstantTensor().");
  return addSource(builder, "constant", () => native.builder.constantTensor(builder.handle, tensor.handle));
}

/** The last of `parameters` is the options, which alone are optional. */
function defineOperator(name: string, parameters: Record<string, convert.Converter<unknown>>): void {
  const add = native.operators[name];
  if (!add) throw new Error(`The addon of libwebnn lacks ${name}().`);
  const converters = Object.entries(parameters).map(([parameter, converter]) => {
    const where = `${name}: ${parameter}`;
    return (value: unknown): unknown => converter(value, where);
  });
  const needed = converters.length - 1;
  const method = {
    [name](this: unknown, ...given: unknown[]): MLOperand | MLOperand[] {
      const builder = builders.self(this);
      requireArguments(name, given.length, needed);
      const values = converters.map((converter, index) => converter(given[index]));
      requireOpen(builder, name);
      const result = attempt(() => add(builder.handle, ...values));
      const wrap = (operand: NativeOperand): MLOperand => wrapOperand(operand, builder.id, true);
      return Array.isArray(result) ? result.map(wrap) : wrap(result);
    },
  };
  Object.defineProperty(method[name], "length", { value: needed });
  Object.assign(MLGraphBuilder.prototype, method);
}

for (const [name, parameters] of Object.entries(OPERATORS)) defineOperator(name, parameters);

const builders = new Interface<MLGraphBuilder, Builder>(MLGraphBuilder);
