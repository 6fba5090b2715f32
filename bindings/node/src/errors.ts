// The specification's exceptions.

import type { Failure } from "./native.js";

/** What the specification calls a failure of the implementation, which depends on the method. */
export type FailureName = "NotSupportedError" | "OperationError" | "UnknownError";

export function invalidState(message: string): Error {
  return new DOMException(message, "InvalidStateError");
}

/** The library starts some messages with its C function, such as `wnnContextCreateTensor`. */
function withMethodName(message: string): string {
  return message.replace(/^wnn(?:Context|GraphBuilder)([A-Z])/, (_, initial: string) =>
    initial.toLowerCase(),
  );
}

export function exception(failure: Failure, name: FailureName): Error {
  const { status } = failure;
  const message = withMethodName(failure.message);
  if (status === "type-error") return new TypeError(message);
  return status === "invalid-state-error" ? invalidState(message) : new DOMException(message, name);
}

/** Makes a call of the addon, and throws its failure as an exception of the specification. */
export function attempt<T>(call: () => T, name: FailureName = "UnknownError"): T {
  try {
    return call();
  } catch (error) {
    throw error instanceof Error && "status" in error ? exception(error as Failure, name) : error;
  }
}
