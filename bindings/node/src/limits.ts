// The result of opSupportLimits().

import type { MLOpSupportLimits, MLTensorLimits } from "./limit-types.js";
import type { NativeLimits } from "./native.js";

/** Web IDL gives the members of a dictionary in alphabetical order. */
function sorted(members: object): object {
  return Object.fromEntries(Object.entries(members).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** A new dictionary, which the caller may change. */
export function supportLimits({ operands, ...general }: NativeLimits): MLOpSupportLimits {
  const byOperator = new Map<string, Record<string, MLTensorLimits>>();
  for (const { operator, operand, dataTypes, minRank, maxRank } of operands) {
    const limits = byOperator.get(operator) ?? {};
    limits[operand] = { dataTypes: [...dataTypes], rankRange: { max: maxRank, min: minRank } };
    byOperator.set(operator, limits);
  }
  const members: Record<string, unknown> = { ...general, ...byOperator.get("") };
  for (const [operator, limits] of byOperator) {
    if (operator !== "") members[operator] = sorted(limits);
  }
  return sorted(members) as MLOpSupportLimits;
}
