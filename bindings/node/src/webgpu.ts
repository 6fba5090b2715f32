// Carries out the library's commands on a GPUDevice. native/webgpu.hpp describes the other side.

import { isObject } from "./convert.js";
import { native, type Command, type DeviceDescription, type Handle, type LossListener } from "./native.js";

// WebGPU's constants are globals only if the program has installed them.
const SHADER_STAGE_COMPUTE = 0x4;
const MAP_MODE_READ = 0x1;

/** By the spellings of WNNWebGPUBindingType. */
const BINDING_TYPES = { read: "read-only-storage", "read-write": "storage", uniform: "uniform" } as const;

type Request = Handle<"request">;

/** Each implementation of WebGPU has a class of its own, so this goes by the name. */
export function isGPUDevice(value: unknown): value is GPUDevice {
  const prototype: unknown = isObject(value) ? Object.getPrototypeOf(value) : undefined;
  const type: unknown = isObject(prototype) ? prototype.constructor : undefined;
  return typeof type === "function" && type.name === "GPUDevice";
}

export function reportLoss(device: GPUDevice, listener: LossListener): void {
  void device.lost.then(({ message }) => listener(`the GPUDevice is lost: ${message}`));
}

export function describeDevice(device: GPUDevice): DeviceDescription {
  const { adapterInfo, features, limits } = device;
  const commands = new DeviceCommands(device);
  return {
    execute: (batch) => commands.execute(batch),
    adapterName: adapterInfo.device,
    isSoftware: adapterInfo.isFallbackAdapter,
    hasFloat16: features.has("shader-f16"),
    hasSubgroups: features.has("subgroups"),
    subgroupMinSize: adapterInfo.subgroupMinSize,
    subgroupMaxSize: adapterInfo.subgroupMaxSize,
    maxStorageBufferBindingSize: limits.maxStorageBufferBindingSize,
    maxBufferSize: limits.maxBufferSize,
    minBufferOffsetAlignment: Math.max(
      limits.minStorageBufferOffsetAlignment,
      limits.minUniformBufferOffsetAlignment,
    ),
    maxStorageBuffersPerShaderStage: limits.maxStorageBuffersPerShaderStage,
    maxComputeWorkgroupStorageSize: limits.maxComputeWorkgroupStorageSize,
    maxComputeInvocationsPerWorkgroup: limits.maxComputeInvocationsPerWorkgroup,
  };
}

function messageOf(error: unknown): string {
  return isObject(error) && typeof error.message === "string" ? error.message : "the GPUDevice failed";
}

/** Replies when `work` has ended, with its error if it fails. */
function replyAfter(request: Request, work: () => Promise<unknown>): Promise<void> {
  return new Promise((resolve) => resolve(work())).then(
    () => native.context.reply(request, undefined),
    (error: unknown) => native.context.reply(request, messageOf(error)),
  );
}

/** The library knows objects by their numbers. A method that creates one takes that number first. */
class DeviceCommands {
  readonly #device: GPUDevice;
  readonly #objects = new Map<number, object>();
  /** An error scope sees neither of these two, so the next one to close reports them. */
  #exception: string | undefined;
  #compilation: Promise<unknown> | undefined;
  /** Settles once the scopes so far have replied, apart from those for which the library waits itself. */
  #scopesReplied = Promise.resolve();

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  execute(batch: readonly Command[]): void {
    for (const [name, ...values] of batch) {
      try {
        Reflect.apply(Reflect.get(this, name) as () => void, this, values);
      } catch (error) {
        this.#exception ??= messageOf(error);
      }
    }
  }

  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the command implies the type
  #get<T>(id: number): T {
    return this.#objects.get(id) as T;
  }

  release(id: number): void {
    this.#objects.delete(id);
  }

  createBuffer(id: number, label: string, size: number, usage: number): void {
    this.#objects.set(id, this.#device.createBuffer({ label, size, usage }));
  }

  destroyBuffer(id: number): void {
    this.#get<GPUBuffer | undefined>(id)?.destroy();
    this.release(id);
  }

  /** The library uses the pipeline only after its error scope has replied. */
  createComputePipeline(
    id: number,
    label: string,
    code: string,
    types: (keyof typeof BINDING_TYPES)[],
  ): void {
    const device = this.#device;
    const entries = types.map((type, binding) => ({
      binding,
      visibility: SHADER_STAGE_COMPUTE,
      buffer: { type: BINDING_TYPES[type] },
    }));
    const layout = device.createPipelineLayout({
      bindGroupLayouts: [device.createBindGroupLayout({ entries })],
    });
    const compute = { module: device.createShaderModule({ label, code }), entryPoint: "main" };
    const compiled = device.createComputePipelineAsync({ label, layout, compute });
    this.#compilation = compiled.then((pipeline) => this.#objects.set(id, pipeline));
  }

  createBindGroup(
    id: number,
    pipeline: number,
    ranges: [buffer: number, offset: number, size: number][],
  ): void {
    const entries = ranges.map(([buffer, offset, size], binding) => ({
      binding,
      resource: { buffer: this.#get<GPUBuffer>(buffer), offset, size },
    }));
    const layout = this.#get<GPUComputePipeline>(pipeline).getBindGroupLayout(0);
    this.#objects.set(id, this.#device.createBindGroup({ layout, entries }));
  }

  createCommandEncoder(id: number): void {
    this.#objects.set(id, this.#device.createCommandEncoder());
  }

  beginComputePass(id: number, encoder: number): void {
    this.#objects.set(id, this.#get<GPUCommandEncoder>(encoder).beginComputePass());
  }

  dispatch(id: number, pipeline: number, bindGroup: number, x: number, y: number, z: number): void {
    const pass = this.#get<GPUComputePassEncoder>(id);
    pass.setPipeline(this.#get(pipeline));
    pass.setBindGroup(0, this.#get<GPUBindGroup>(bindGroup));
    pass.dispatchWorkgroups(x, y, z);
  }

  endComputePass(pass: number): void {
    this.#get<GPUComputePassEncoder>(pass).end();
  }

  copyBufferToBuffer(
    encoder: number,
    source: number,
    from: number,
    target: number,
    to: number,
    size: number,
  ): void {
    this.#get<GPUCommandEncoder>(encoder).copyBufferToBuffer(
      this.#get(source),
      from,
      this.#get(target),
      to,
      size,
    );
  }

  clearBuffer(encoder: number, buffer: number, offset: number, size: number): void {
    this.#get<GPUCommandEncoder>(encoder).clearBuffer(this.#get(buffer), offset, size);
  }

  finish(id: number, encoder: number): void {
    this.#objects.set(id, this.#get<GPUCommandEncoder>(encoder).finish());
  }

  writeBuffer(buffer: number, offset: number, data: ArrayBuffer): void {
    this.#device.queue.writeBuffer(this.#get(buffer), offset, data);
  }

  submit(commands: number): void {
    this.#device.queue.submit([this.#get<GPUCommandBuffer>(commands)]);
  }

  onSubmittedWorkDone(request: Request): void {
    void replyAfter(request, () => this.#device.queue.onSubmittedWorkDone());
  }

  read(request: Request, id: number, size: number): void {
    const buffer = this.#get<GPUBuffer>(id);
    void replyAfter(request, async () => {
      await buffer.mapAsync(MAP_MODE_READ, 0, size);
      native.context.fill(request, new Uint8Array(buffer.getMappedRange(0, size)));
      buffer.unmap();
      // The bytes are wrong if earlier work has failed, so the library must hear of that first.
      await this.#scopesReplied;
    });
  }

  pushErrorScope(filter: GPUErrorFilter): void {
    this.#device.pushErrorScope(filter);
  }

  popErrorScope(request: Request): void {
    const [exception, compilation] = [this.#exception, this.#compilation];
    this.#exception = this.#compilation = undefined;
    const replied = replyAfter(request, async () => {
      const compiled = compilation?.then(() => undefined, messageOf);
      const failure = (await this.#device.popErrorScope())?.message ?? exception ?? (await compiled);
      if (failure !== undefined) throw new Error(failure);
    });
    if (!compilation) this.#scopesReplied = this.#scopesReplied.then(() => replied);
  }
}
