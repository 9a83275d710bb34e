/** Runs a program in Node and on a runner, and tells how they differ. */
import { inspect } from 'node:util';
import { KernelError, parallel } from '@squall/core';
import { withChecks, withoutChecks } from './generate/text.js';

const define = (definitions, inBounds) =>
  new Function('parallel', 'inBounds', `${definitions}\nreturn kernel;`)(parallel, inBounds);

/** The kernel, made to throw at an index outside its array, even where a `finally` would swallow that. */
function defineChecked(definitions) {
  let fault;
  const kernel = define(withChecks(definitions), ({ length }, index) => {
    if (Number.isInteger(index) && index >= 0 && index < length) return index;
    throw (fault = new RangeError(`Index ${index} is outside an array of length ${length}`));
  });
  return (...args) => {
    fault = undefined;
    const result = kernel(...args);
    if (fault) throw fault;
    return result;
  };
}

/** Makes the arguments of `call`, and gives them with what `fn` returned or threw. */
async function outcomeOf(fn, call) {
  const args = new Function(call)();
  try {
    return { args, result: await fn(...args) };
  } catch (error) {
    return { args, error };
  }
}

/** What the contract asks for: Node's outcome, where an index outside its array is a `RangeError` too. */
export async function expectedOutcomes({ definitions, calls }) {
  const reference = defineChecked(definitions);
  const outcomes = await Promise.all(calls.map((call) => outcomeOf(reference, call)));
  const slip = outcomes.find(({ error }) => error && !(error instanceof RangeError));
  if (slip) throw new Error(`The fuzzer made an invalid program:\n${definitions}`, { cause: slip.error });
  return outcomes;
}

/** All of a view's buffer, where a store that is too wide would show. */
const wholeBuffer = ({ constructor, buffer, BYTES_PER_ELEMENT }) =>
  new constructor(buffer, 0, Math.floor(buffer.byteLength / BYTES_PER_ELEMENT));

function firstDifference(name, actual, expected, isSame) {
  if (actual?.length !== expected.length) return `${name} is ${inspect(actual)}, but should be ${inspect(expected)}`;
  const at = expected.findIndex((value, index) => !isSame(actual[index], value));
  return at < 0 ? undefined : `${name}[${at}] is ${inspect(actual[at])}, but should be ${inspect(expected[at])}`;
}

/** A failure's `kind` is the same for failures that probably have one cause. */
function compare(actual, expected, precision) {
  if (expected.error && actual.error instanceof KernelError) return undefined;
  if (actual.error) {
    // A vendor's compiler gives the cause in its log.
    const [first, ...log] = String(actual.error).split('\n');
    const summary = [first, ...log.filter((line) => /error|fatal/i.test(line)).slice(0, 1)].join(' ');
    const kind = actual.error instanceof KernelError ? `false ${actual.error.code}` : summary.replaceAll(/\d+/g, 'N');
    return { kind, detail: summary };
  }
  if (expected.error) return { kind: 'missed fault', detail: `No KernelError for: ${expected.error.message}` };
  const isSame = precision === 'exact' ? Object.is : (a, b) => a === b || Object.is(a, b);
  const detail = expected.args.reduce(
    (found, array, at) =>
      found ??
      (ArrayBuffer.isView(array)
        ? firstDifference(`(the buffer of argument ${at})`, wholeBuffer(actual.args[at]), wholeBuffer(array), isSame)
        : undefined),
    firstDifference('the result', actual.result, expected.result, isSame),
  );
  return detail && { kind: 'wrong result', detail };
}

/** The first failure, if there is one. `runner(kernel, options)` gives the function that is called in Node's place. */
export async function findFailure(program, runner) {
  const expected = await expectedOutcomes(program);
  const compiled = runner(define(withoutChecks(program.definitions)), program.options);
  for (const [at, call] of program.calls.entries()) {
    const failure = compare(await outcomeOf(compiled, call), expected[at], program.options.precision);
    if (failure) return failure;
  }
  return undefined;
}
