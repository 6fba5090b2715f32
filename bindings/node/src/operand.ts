import type { MLOperandDataType } from "./generated/types.js";
import { illegalConstructor, Interface } from "./interface.js";
import type { NativeOperand } from "./native.js";

export interface Operand extends NativeOperand {
  /** Stands for its builder, which it does not keep alive. */
  readonly builderId: symbol;
  /** Whether it is the result of an operator, rather than an input or a constant. */
  readonly isComputed: boolean;
}

/** A value in a graph that is being built. */
export class MLOperand {
  declare private readonly brand: "MLOperand";

  private constructor() {
    throw illegalConstructor("MLOperand");
  }

  get dataType(): MLOperandDataType {
    return operands.self(this).dataType;
  }

  get shape(): readonly number[] {
    return operands.self(this).shape;
  }
}

export const operands = new Interface<MLOperand, Operand>(MLOperand);

export function wrapOperand(operand: NativeOperand, builderId: symbol, isComputed: boolean): MLOperand {
  Object.freeze(operand.shape);
  return operands.wrap({ ...operand, builderId, isComputed });
}
