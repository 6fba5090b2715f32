import { areEqual, describe, type Descriptor } from "./descriptor.js";
import { illegalConstructor, Interface } from "./interface.js";
import { native, type Handle, type NativeGraph, type Port } from "./native.js";
import type { Tensor } from "./tensor.js";
import type { Timeline } from "./timeline.js";

export interface Graph {
  readonly timeline: Timeline;
  readonly handle: Handle<"graph">;
  readonly ports: Record<"input" | "output", ReadonlyMap<string, Descriptor>>;
  isDestroyed: boolean;
}

/** A compiled graph with its weights. `destroy()` frees them at once, and the garbage collector in the end. */
export class MLGraph {
  declare private readonly brand: "MLGraph";

  private constructor() {
    throw illegalConstructor("MLGraph");
  }

  /** Work that was dispatched earlier still runs. */
  destroy(): void {
    const graph = graphs.self(this);
    graph.isDestroyed = true;
    native.lifetime.release(graph.handle);
  }
}

export const graphs = new Interface<MLGraph, Graph>(MLGraph);

export function wrapGraph(timeline: Timeline, { handle, inputs, outputs }: NativeGraph): MLGraph {
  const byName = (ports: readonly Port[]): Map<string, Port> =>
    new Map(ports.map((port) => [port.name, port]));
  const ports = { input: byName(inputs), output: byName(outputs) };
  return graphs.wrap({ timeline, handle, ports, isDestroyed: false });
}

/** The specification's "validate tensors with descriptors". */
export function requireFit(
  graph: Graph,
  side: "input" | "output",
  tensors: ReadonlyMap<string, Tensor>,
): void {
  const ports = graph.ports[side];
  const refusal = (name: string, problem: string): TypeError =>
    new TypeError(`dispatch: ${side} ${JSON.stringify(name)} ${problem}.`);
  for (const [name, tensor] of tensors) {
    const port = ports.get(name);
    if (!port) throw refusal(name, `is not among the graph's ${JSON.stringify([...ports.keys()])}`);
    if (tensor.constant) throw refusal(name, "has a constant tensor, which only a builder takes");
    if (!areEqual(port, tensor))
      throw refusal(name, `is ${describe(port)}, but its tensor is ${describe(tensor)}`);
  }
  for (const name of ports.keys()) {
    if (!tensors.has(name)) throw refusal(name, "has no tensor");
  }
}
