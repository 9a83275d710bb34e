/** A variant as bytes, and back. Either way may throw, as for bounds that nest too deeply. */
import { packFunc, unpackFunc, type LaunchSample, type Origin, type Pieces, type Verdict } from '@squall/ir';
import type { Code } from '../compile/pipeline.js';
import type { Decision } from '../compile/program.js';
import { Variant, type Terms } from '../compile/variants.js';
import type { Identity } from './identity.js';

/** A variant, and what it was compiled for. */
export interface Compiled {
  readonly variant: Variant<Decision>;
  readonly sample: LaunchSample;
  readonly lenient: boolean;
}

export type Compile = (sample: LaunchSample, lenient: boolean) => Variant<Decision>;

interface VariantRecord extends Omit<Compiled, 'variant'> {
  readonly terms: Terms;
  readonly descends: boolean;
  readonly pieces?: Omit<Pieces, 'func'> & { readonly func: string };
  readonly verdicts?: readonly (readonly [origin: number, parallel: boolean])[];
  /** Without origins. They are in `places`, in the order that `mapOrigins` takes them. */
  readonly code?: Code;
  readonly places: readonly (number | undefined)[];
}

function mapOrigins(code: Code, map: (origin?: Origin) => Origin | undefined): Code {
  const { schedule, narrowing } = code;
  const sites = schedule.report.sites.map((site) => ({ ...site, origin: map(site.origin) }));
  return {
    ...code,
    schedule: { ...schedule, report: { ...schedule.report, sites } },
    narrowing: narrowing && { origin: map(narrowing.origin) },
  };
}

export function encodeVariant({ variant, sample, lenient }: Compiled, { positionOf }: Identity): Buffer {
  const { descends, pieces, verdicts, code } = variant.product;
  const places: (number | undefined)[] = [];
  const record: VariantRecord = {
    sample,
    lenient,
    descends,
    places,
    terms: variant.terms,
    pieces: pieces && { ...pieces, func: packFunc(pieces.func, positionOf) },
    verdicts: verdicts && [...verdicts].map(([origin, { parallel }]) => [positionOf(origin), parallel]),
    code: code && mapOrigins(code, (origin) => void places.push(origin && positionOf(origin))),
  };
  return process.getBuiltinModule('node:v8').serialize(record);
}

/** The reason for a verdict names lines, so it is not kept: `compile` finds it again if it is asked for. */
export function decodeVariant(bytes: Uint8Array, { origins }: Identity, compile: Compile): Compiled {
  const record = process.getBuiltinModule('node:v8').deserialize(bytes) as VariantRecord;
  const { sample, lenient, terms, descends, pieces, verdicts, code, places } = record;
  let afresh: Decision | undefined;
  const verdictOn = (origin: Origin, parallel: boolean): [Origin, Verdict] => [
    origin,
    { parallel, reason: () => (afresh ??= compile(sample, lenient).product).verdicts!.get(origin)!.reason() },
  ];
  const placed = places.map((at) => (at === undefined ? undefined : origins[at])).values();
  const variant = new Variant<Decision>(terms, {
    descends,
    pieces: pieces && { ...pieces, func: unpackFunc(pieces.func, origins) },
    verdicts: verdicts && new Map(verdicts.map(([at, parallel]) => verdictOn(origins[at], parallel))),
    code: code && mapOrigins(code, () => placed.next().value),
  });
  return { variant, sample, lenient };
}
