// Why tests of the snapshot in docs/conformance.md fail. The package follows the specification of June 2026.
// A reason only sorts a failure: the test still runs, and still counts as failed.

/**
 * @typedef {object} Reason
 * @property {string} summary
 * @property {RegExp} file
 * @property {RegExp} test
 * @property {RegExp} failure
 */

const ANY = /^/;

/** @type {Reason[]} */
export const REASONS = [
  {
    summary: "changed: roundingType is now outputShapeRounding",
    file: /\/pooling\./,
    test: /roundingType="?ceil/,
    failure: /^assert_array_equals: (actual output shape|expected property)/,
  },
  {
    summary: "changed: pad() has no symmetric mode, and takes a scalar",
    file: /\/pad\./,
    test: /mode='symmetric'|scalar input/,
    failure: /options.mode is "symmetric"|expected "TypeError" but got "Error"/,
  },
  {
    summary: "changed: constant() has an overload with one argument",
    file: /^idlharness\./,
    test: /operation constant\(/,
    failure: /wrong .length expected 2 but got 1/,
  },
  {
    summary: "disagrees: two inputs of a builder have one name",
    file: /^validation_tests\//,
    test: ANY,
    failure: /TypeError: input \[\w+\]: two inputs are named/,
  },
  {
    summary: "disagrees: a Uint32Array stands for int32",
    file: /\/(tensor|byob_readtensor)\./,
    test: ANY,
    failure: /a view of int32 is Int32Array or Uint8Array, not Uint32Array/,
  },
  {
    summary: "disagrees: a scale has a lower rank than the input of a quantisation",
    file: /\/((de)?quantizeLinear|subgraph)\./,
    test: ANY,
    failure: /quantizeLinear: scale has rank \d, but must have rank \d/,
  },
  {
    summary: "disagrees: softmax() is called without an axis",
    file: /\/softmax\./,
    test: /2D|without axis|Throw if the input (is not a non-floating|dimensions is not 2)/,
    failure: /softmax: needs 2 of its arguments|^assert_not_equals: got disallowed value null/,
  },
  {
    summary: "disagrees: a destroyed tensor is to give InvalidStateError, not TypeError",
    file: /\/(tensor|destroyContext)\./,
    test: ANY,
    failure: /"TypeError: \w+: the tensor (is|was) destroyed.* not a DOMException InvalidStateError/,
  },
  {
    summary: "disagrees: clamp() is to refuse -Infinity",
    file: /\/clamp\./,
    test: /minValue is -Infinity/,
    failure: /did not throw/,
  },
  {
    summary: "disagrees: (maxTensorByteLength + 1) / 4 is taken for a whole number",
    file: /\/(tensor|input)\./,
    test: /byte length (that )?exceeds limit/,
    failure: /Should have rejected|did not throw/,
  },
  {
    summary: "disagrees: an operand is larger than maxTensorByteLength",
    file: /\/add\./,
    test: /large inputs/,
    failure: /takes 144000000 bytes, and maxTensorByteLength is/,
  },
  {
    summary: "disagrees: expected results of l2Pool2d() lack their square root",
    file: /\/pooling\./,
    test: /^l2Pool2d .* ignores options.roundingType=floor/,
    failure: /actual 90\.6768\d* should be close enough to expected 8222\.29/,
  },
  {
    summary: "disagrees: an expected result of gelu() is further from the formula's than its tolerance",
    file: /\/subgraph\./,
    test: /^batchNormalization options.axis=0 \+ gelu$/,
    failure: /actual -0\.0359513\d* should be close enough to expected -0\.0359511/,
  },
  {
    summary: "disagrees: the data of uint64 are numbers, which a BigUint64Array refuses",
    file: /\/clamp\./,
    test: /uint64/,
    failure: /Cannot convert \d+ to a BigInt/,
  },
];

/**
 * @param {string} file
 * @param {string} test
 * @param {string} failure
 */
export function reasonFor(file, test, failure) {
  return REASONS.find((it) => it.file.test(file) && it.test.test(test) && it.failure.test(failure));
}
