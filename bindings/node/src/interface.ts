// What makes a class behave as a Web IDL interface.

import { isObject, type Converter } from "./convert.js";

interface Class<Wrapper> {
  readonly name: string;
  readonly prototype: Wrapper;
}

/** Links the objects that scripts see to their internal state, which also tells them from imitations. */
export class Interface<Wrapper extends object, State> {
  readonly #type: Class<Wrapper>;
  readonly #states = new WeakMap<object, State>();

  /** Also gives the prototype of `type` the property attributes and the tag that Web IDL prescribes. */
  constructor(type: Class<Wrapper>) {
    this.#type = type;
    for (const name of Object.getOwnPropertyNames(type.prototype)) {
      if (name !== "constructor") Object.defineProperty(type.prototype, name, { enumerable: true });
    }
    Object.defineProperty(type.prototype, Symbol.toStringTag, { value: type.name, configurable: true });
  }

  /** Without a `wrapper`, it makes one, and does not call the constructor. */
  wrap(state: State, wrapper = Object.create(this.#type.prototype) as Wrapper): Wrapper {
    this.#states.set(wrapper, state);
    return wrapper;
  }

  readonly convert: Converter<State> = (value, where) => {
    const state = isObject(value) ? this.#states.get(value) : undefined;
    if (state === undefined) throw new TypeError(`${where} is not an ${this.#type.name}.`);
    return state;
  };

  /** The state of a method's receiver. */
  self(value: unknown): State {
    return this.convert(value, '"this"');
  }
}

export function illegalConstructor(name: string): TypeError {
  return new TypeError(`Illegal constructor: a script cannot create an ${name}.`);
}

export function requireArguments(method: string, given: number, needed: number): void {
  if (given < needed) throw new TypeError(`${method}: needs ${needed} of its arguments, but has ${given}.`);
}

/** Runs the steps of a member that returns a promise, and so rejects instead of throwing. */
export function promising<T>(steps: () => Promise<T>): Promise<T> {
  try {
    return steps();
  } catch (error) {
    // eslint-disable-next-line @typescript-eslint/prefer-promise-reject-errors -- a getter may throw anything
    return Promise.reject(error);
  }
}
