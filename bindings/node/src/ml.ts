import { contexts, type MLContext } from "./context.js";
import * as convert from "./convert.js";
import { attempt } from "./errors.js";
import { powerPreference } from "./generated/enums.js";
import { illegalConstructor, Interface, promising } from "./interface.js";
import { native, type Answer, type Handle, type LossListener } from "./native.js";
import { LossRelay, Timeline } from "./timeline.js";
import type { GPUDeviceLike, MLContextOptions } from "./types.js";
import { describeDevice, isGPUDevice, reportLoss } from "./webgpu.js";

const contextOptions = convert.dictionary({
  accelerated: convert.optional(convert.boolean, true),
  powerPreference: convert.optional(powerPreference, "default"),
});

/** The type of `navigator.ml`. */
export class ML {
  declare private readonly brand: "ML";

  private constructor() {
    throw illegalConstructor("ML");
  }

  /** Opens a device: a GPU, or a software driver if there is none. Given a `GPUDevice`, it runs on that. */
  createContext(options?: MLContextOptions | GPUDeviceLike): Promise<MLContext>;
  createContext(...[given]: unknown[]): Promise<MLContext> {
    return promising(() => {
      entryPoints.self(this);
      if (isGPUDevice(given)) {
        return open(true, (onLost, answer) => {
          reportLoss(given, onLost);
          native.context.createOnDevice(describeDevice(given), onLost, answer);
        });
      }
      const options = contextOptions(given, "createContext: options");
      return open(options.accelerated, (onLost, answer) => native.context.create(options, onLost, answer));
    });
  }
}

const entryPoints = new Interface<ML, true>(ML);

/** What `navigator.ml` is in a browser. */
export const ml = entryPoints.wrap(true);

async function open(
  accelerated: boolean,
  start: (onLost: LossListener, answer: Answer<Handle<"context">>) => void,
): Promise<MLContext> {
  const relay = new LossRelay();
  const handle = await new Promise<Handle<"context">>((resolve, reject) => {
    const answer: Answer<Handle<"context">> = (failure, opened) => {
      if (failure) reject(new DOMException(failure.message, "NotSupportedError"));
      else resolve(opened);
    };
    attempt(() => start(relay.listener, answer), "NotSupportedError");
  });
  const timeline = new Timeline(handle, accelerated);
  relay.connect(timeline);
  return contexts.wrap(timeline);
}
