/** Which of a call's numbers may change without another export: those that only pass through the host. */
import { allOps, isLoop, type Bound, type Func, type Value } from '@squall/ir';
import type { Decided } from './dry-run.js';

function inputsUnder(bounds: readonly Bound[], found = new Set<Bound>()): number[] {
  for (const bound of bounds) if (!found.has(bound)) inputsUnder(bound.operands, found.add(bound));
  return [...found].filter(({ operator }) => operator === 'input').map(({ literal }) => literal);
}

/** What the code assumes something of, or the host computes an argument or a size from. */
function fixedBy({ section, variant }: Decided): Value[] {
  const { code } = variant.product;
  if (!code) return [...section.inputs, ...section.prelude.flatMap(({ args }) => args)];
  const { sources, func } = code.lowered;
  const passed = sources.flatMap((source, at) =>
    'bound' in source && source.bound.operator === 'input' && /^f/.test(func.body.params[at].type)
      ? [source.bound]
      : [],
  );
  // The first mention of each is that of the argument itself.
  const computed = [...variant.terms.needed];
  for (const bound of passed) computed.splice(computed.indexOf(bound), 1);
  const assumed = inputsUnder([...variant.terms.guards.flat(), ...computed]).map((at) => section.inputs[at]);
  return [...assumed, ...section.prelude.flatMap(({ args }) => args)];
}

export function freeScalarsOf({ body }: Func, decisions: readonly Decided[], perWorkItem: boolean): Set<Value> {
  const inLaunches = new Set(allOps(body.ops.flatMap((op) => (perWorkItem || isLoop(op) ? [op] : []))));
  const onHost = allOps(body.ops).filter((op) => !inLaunches.has(op));
  const limits = body.ops.flatMap((op) => (op.kind === 'for' ? op.args.slice(0, 3) : []));
  const fixed = new Set([...onHost.flatMap(({ args }) => args), ...limits, ...decisions.flatMap(fixedBy)]);
  return new Set(body.params.filter((param) => param.type === 'number' && !fixed.has(param)));
}
