import { Choices } from '../choices.js';
import { AFFINE_PARAMETERS, affineBody, affineElements, affineInputs } from './affine.js';
import { block } from './blocks.js';
import { number } from './expressions.js';
import { arrayTypes, callInputs, PARAMETERS } from './inputs.js';
import { LANE_PARAMETERS, laneBody, laneInputs } from './lanes.js';
import { knobs, scheduledProgram } from './schedules.js';
import { EMPTY_SCOPE, extend } from './scope.js';
import { declareUsed, mentions } from './text.js';
import { numberLiteral } from './values.js';

/** Module-level functions and constants. The functions have no effects, so any loop may call them. */
function moduleDeclarations(base) {
  const { choices } = base;
  const leave = (scope) => `return ${number(scope)};`;
  const helper = (name, functions) => {
    const scope = { ...extend(base, { numbers: ['u', 'v', 'LIMIT'], functions }), depth: 2, leave };
    return [name, `function ${name}(u, v) {${choices.part('helper', () => block(scope, { ending: leave }))}}`];
  };
  return [
    ['LIMIT', `const LIMIT = ${choices.part('constant', () => numberLiteral(base))};`],
    helper('inner', []),
    helper('outer', ['inner']),
  ];
}

function kernelBody(base) {
  const named = (...names) => names.map((name) => ({ name }));
  const bins = { name: 'bins', isShort: true };
  const longs = base.bigintKind ? named('longs') : [];
  const scope = extend(base, {
    sizes: ['n', 'm'],
    numbers: ['v', 'w', 'x', 'n', 'm', 'options.gain', 'LIMIT'],
    variables: ['v', 'w'],
    booleans: ['flag'],
    bigints: ['z'],
    arrays: [...named('a', 'b', 'p', 'q'), bins],
    outputs: [...named('p', 'q'), bins],
    bigintArrays: longs,
    bigintOutputs: longs,
    functions: ['inner', 'outer'],
  });
  const statements = block({ ...scope, leave: () => 'return RESULT;' });
  const results = scope.variables.filter((name) => mentions(statements, name));
  const body = `${statements}\nreturn RESULT;`.replaceAll('RESULT', `[${results}]`);
  return declareUsed(
    results.map((name) => [name, `let ${name} = 1;`]),
    body,
  );
}

function generalProgram(base) {
  const { choices } = base;
  const body = choices.part('kernel', () => kernelBody(base));
  const parameters = PARAMETERS.filter((name) => mentions(body, name));
  const definitions = declareUsed(moduleDeclarations(base), `function kernel(${parameters}) {${body}}`);
  const types = choices.part('types', () => arrayTypes(base));
  const calls = choices.list({ least: 1, most: 3 }, () =>
    choices.part('call', () => callInputs(base, types, parameters)),
  );
  return { definitions, calls };
}

function affineProgram(base) {
  const { choices } = base;
  const elements = choices.part('types', () => affineElements(base));
  const body = choices.part('kernel', () => affineBody(base, elements));
  const parameters = AFFINE_PARAMETERS.filter((name) => mentions(body, name));
  const calls = choices.list({ least: 1, most: 6 }, () =>
    choices.part('call', () => affineInputs(base, elements, parameters)),
  );
  return { definitions: `function kernel(${parameters}) {${body}}`, calls };
}

function laneProgram(base) {
  const { choices, wholesOnly } = base;
  const types = ['Int32Array', 'Float32Array', 'Int16Array', ...(wholesOnly ? [] : ['Float64Array'])];
  const type = choices.part('types', () => choices.pick(types));
  const body = choices.part('kernel', () => laneBody(base));
  const parameters = LANE_PARAMETERS.filter((name) => mentions(body, name));
  const calls = choices.list({ least: 1, most: 3 }, () =>
    choices.part('call', () => laneInputs(base, type, parameters)),
  );
  return { definitions: `function kernel(${parameters}) {${body}}`, calls };
}

/**
 * A whole program, from a `seed` or from the `tree` of an earlier one. `definitions` declares `kernel`, and each of
 * `calls` is the body of a function that gives its arguments. `wholesOnly` keeps to what is exact under 'auto'.
 */
export function generateProgram({ seed, tree, wholesOnly, affineOnly, lanes, schedules }) {
  const choices = new Choices({ seed, tree });
  const bigintKind = choices.chance(0.2) ? choices.pick(['signed', 'unsigned']) : undefined;
  const base = {
    ...EMPTY_SCOPE,
    choices,
    wholesOnly,
    bigintKind,
    mayFault: choices.part('faults', () => choices.chance(0.2)),
  };
  const mixed = choices.chance(0.3) || affineOnly ? affineProgram : generalProgram;
  const tune = schedules ? choices.part('knobs', () => knobs(base)) : undefined;
  const make = schedules
    ? choices.pick([...Array(4).fill(scheduledProgram), laneProgram, mixed])
    : lanes
      ? laneProgram
      : mixed;
  const { definitions, calls } = make(base);
  const options = { precision: wholesOnly ? 'auto' : 'exact', tune };
  return {
    tree: choices.tree,
    text: [definitions, ...calls, JSON.stringify(tune)].join('\n'),
    definitions,
    calls,
    options,
  };
}
