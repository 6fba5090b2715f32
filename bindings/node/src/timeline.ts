// The state of a context: its handle, its pending promises and its loss.

import { attempt, exception, invalidState, type FailureName } from "./errors.js";
import { native, type Answer, type Handle, type LossListener, type NativeLimits } from "./native.js";
import type { MLContextLostInfo } from "./types.js";

/** The rejecting functions of promises that are pending. */
export type Pending = Set<(error: Error) => void>;

export function rejectAll(pending: Pending, message: string): void {
  for (const reject of pending) reject(invalidState(message));
}

/** Passes a loss on to a timeline without keeping that alive. The loss may come before the timeline does. */
export class LossRelay {
  #target: WeakRef<Timeline> | undefined;
  #message: string | undefined;

  readonly listener: LossListener = (message) => {
    this.#message ??= message;
    this.#target?.deref()?.lose(message);
  };

  connect(timeline: Timeline): void {
    this.#target = new WeakRef(timeline);
    if (this.#message !== undefined) timeline.lose(this.#message);
  }
}

/** Builders, graphs and tensors hold their timeline, so a context is collected only after them. */
export class Timeline {
  readonly limits: NativeLimits;
  readonly lost: Promise<MLContextLostInfo>;
  readonly #pending: Pending = new Set();
  #announceLoss!: (info: MLContextLostInfo) => void;
  #lossMessage: string | undefined;

  constructor(
    readonly handle: Handle<"context">,
    readonly accelerated: boolean,
  ) {
    this.limits = attempt(() => native.context.limits(handle));
    this.lost = new Promise((resolve) => (this.#announceLoss = resolve));
  }

  get isLost(): boolean {
    return this.#lossMessage !== undefined;
  }

  requireAlive(method: string): void {
    if (this.#lossMessage !== undefined)
      throw invalidState(`${method}: the context is lost: ${this.#lossMessage}`);
  }

  lose(message: string): void {
    if (this.isLost) return;
    this.#lossMessage = message;
    this.#announceLoss({ message });
    rejectAll(this.#pending, `the context is lost: ${message}`);
    native.lifetime.release(this.handle);
  }

  /**
   * A promise for work of the addon's, which is rejected as soon as the context is lost.
   *
   * @param finish Makes the result, unless the promise has been rejected by then.
   * @param alsoPending Lets its owner reject the promise too.
   */
  request<Raw, Result>(
    failureName: FailureName,
    start: (answer: Answer<Raw>) => void,
    finish: (raw: Raw) => Result,
    alsoPending?: Pending,
  ): Promise<Result> {
    return new Promise((resolve, reject) => {
      const forget = (): boolean => {
        alsoPending?.delete(fail);
        return this.#pending.delete(fail);
      };
      const fail = (error: Error): void => {
        forget();
        reject(error);
      };
      const answer: Answer<Raw> = (failure, raw) => {
        if (!forget()) return;
        try {
          if (failure) reject(exception(failure, failureName));
          else resolve(finish(raw));
        } catch (error) {
          fail(error as Error);
        }
      };
      attempt(() => start(answer), failureName);
      this.#pending.add(fail);
      alsoPending?.add(fail);
    });
  }
}
