// Web IDL's conversions of JavaScript values. Each throws a TypeError that starts with `where`.

import conversions from "webidl-conversions";

export type Converter<T> = (value: unknown, where: string) => T;

export function isObject(value: unknown): value is Record<PropertyKey, unknown> {
  return (typeof value === "object" && value !== null) || typeof value === "function";
}

export const boolean: Converter<boolean> = Boolean;
export const double: Converter<number> = (value, context) => conversions.double(value, { context });
export const float: Converter<number> = (value, context) => conversions.float(value, { context });
export const string: Converter<string> = (value, context) => conversions.USVString(value, { context });

/** `[EnforceRange] long`. */
export const long: Converter<number> = (value, context) =>
  conversions.long(value, { context, enforceRange: true });

/** `[EnforceRange] unsigned long`. */
export const unsignedLong: Converter<number> = (value, context) =>
  conversions["unsigned long"](value, { context, enforceRange: true });

/** A plain `unsigned long`, which is taken modulo 2³². */
export const wrappingUnsignedLong: Converter<number> = (value, context) =>
  conversions["unsigned long"](value, { context });

/** `MLNumber`. A bigint that fits no 64-bit integer becomes a double, which a cast then clamps or rounds. */
export const number: Converter<number | bigint> = (value, where) => {
  if (typeof value === "symbol") throw new TypeError(`${where} is a symbol, and not a number.`);
  // Negation is the language's way to ToNumeric.
  const numeric = -(-(value as number)) as number | bigint;
  return numeric >= -(2n ** 63n) && numeric < 2n ** 64n ? numeric : Number(numeric);
};

export function enumeration<const T extends string>(values: readonly T[]): Converter<T> {
  return (value, context) => {
    const name = conversions.DOMString(value, { context });
    const found = values.find((known) => known === name);
    if (found !== undefined) return found;
    throw new TypeError(`${context} is ${JSON.stringify(name)}, but must be one of ${values.join(", ")}.`);
  };
}

/** The items of `value`, if it is an object with an iterator. */
function iterate<T>(value: unknown, item: Converter<T>, where: string): T[] | undefined {
  const method = isObject(value) ? value[Symbol.iterator] : undefined;
  if (method === undefined || method === null) return undefined;
  if (typeof method !== "function") throw new TypeError(`${where} has an iterator that is not a function.`);
  const iterator = method.call(value) as Iterator<unknown>;
  // Only `next` is passed on, since a failed conversion does not close the iterator.
  const steps = { [Symbol.iterator]: () => ({ next: iterator.next.bind(iterator) }) };
  return Array.from(steps, (each, index) => item(each, `${where}[${index}]`));
}

export function sequence<T>(item: Converter<T>): Converter<T[]> {
  return (value, where) => {
    const items = iterate(value, item, where);
    if (!items) throw new TypeError(`${where} is not a sequence.`);
    return items;
  };
}

/** `(T or sequence<T>)`. */
export function oneOrSequence<T>(item: Converter<T>): Converter<T | T[]> {
  return (value, where) => iterate(value, item, where) ?? item(value, where);
}

/** `record<USVString, T>`. */
export function record<T>(item: Converter<T>): Converter<Map<string, T>> {
  return (value, where) => {
    if (!isObject(value)) throw new TypeError(`${where} is not an object.`);
    const entries = new Map<string, T>();
    for (const key of Reflect.ownKeys(value)) {
      if (!Reflect.getOwnPropertyDescriptor(value, key)?.enumerable) continue;
      const name = string(key, `a key of ${where}`);
      entries.set(name, item(value[key], `${where}[${JSON.stringify(name)}]`));
    }
    return entries;
  };
}

export function optional<T, const D = undefined>(convert: Converter<T>, fallback?: D): Converter<T | D> {
  return (value, where) => (value === undefined ? (fallback as D) : convert(value, where));
}

export function required<T>(convert: Converter<T>): Converter<T> {
  return (value, where) => {
    if (value === undefined) throw new TypeError(`${where} is required.`);
    return convert(value, where);
  };
}

type Members = Record<string, Converter<unknown>>;
type Converted<M extends Members> = { [Name in keyof M]: ReturnType<M[Name]> };

/** Each of `members` is `optional` or `required`. They are read in alphabetical order, after the inherited ones. */
export function dictionary<M extends Members, Base extends object = object>(
  members: M,
  inherited?: Converter<Base>,
): Converter<Base & Converted<M>> {
  const ordered = Object.entries(members).sort(([a], [b]) => (a < b ? -1 : 1));
  return (value, where) => {
    if (value !== undefined && value !== null && !isObject(value)) {
      throw new TypeError(`${where} is not an object.`);
    }
    const result = (inherited?.(value, where) ?? {}) as Record<string, unknown>;
    for (const [name, convert] of ordered) result[name] = convert(value?.[name], `${where}.${name}`);
    return result as Base & Converted<M>;
  };
}

export interface SourceBytes {
  /** Shares the memory of the source. */
  readonly bytes: Uint8Array;
  /** The class of the source, if it is a view. */
  readonly viewType?: string;
}

// The package has this conversion, but its declarations do not.
const { BufferSource } = conversions as unknown as {
  BufferSource: (value: unknown, options: object) => ArrayBufferLike | ArrayBufferView;
};

const TYPED_ARRAY_PROTOTYPE = Object.getPrototypeOf(Uint8Array.prototype) as ArrayBufferView;

/** `AllowSharedBufferSource`. */
export const buffer: Converter<SourceBytes> = (value, context) => {
  const source = BufferSource(value, { context, allowShared: true });
  if (!ArrayBuffer.isView(source)) return { bytes: new Uint8Array(source) };
  // A subclass may give these properties another meaning, so the built-in getters are called.
  const arrayType = Reflect.get(TYPED_ARRAY_PROTOTYPE, Symbol.toStringTag, source) as string | undefined;
  const prototype: ArrayBufferView = arrayType === undefined ? DataView.prototype : TYPED_ARRAY_PROTOTYPE;
  const get = <Name extends keyof ArrayBufferView>(name: Name): ArrayBufferView[Name] =>
    Reflect.get(prototype, name, source);
  return {
    bytes: new Uint8Array(get("buffer"), get("byteOffset"), get("byteLength")),
    viewType: arrayType ?? "DataView",
  };
};
