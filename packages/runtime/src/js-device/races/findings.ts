/** The errors that `raceChecks` throws. */
import { formatLocation, KernelError } from '@squall/core';
import type { AccessKind } from '@squall/ir';
import type { AccessSite, BarrierSite } from './sites.js';

export interface Party {
  readonly name: string;
  readonly kind: AccessKind;
  readonly site: AccessSite;
}

const VERBS: Record<AccessKind, string> = {
  read: 'reads',
  write: 'writes',
  atomicRead: 'atomically reads',
  atomicWrite: 'updates',
};

const HINTS = {
  loop: 'Write the results to a second array, or use a plain for loop, which runs in order where it has to.',
  local: 'Put ctx.localBarrier() between the two, or use Atomics for both.',
  group:
    'Put ctx.groupBarrier() between the two, or use Atomics for both. ctx.localBarrier() orders only local arrays.',
  copy: 'The copy may still be under way. Its work-item must call ctx.awaitCopies() first, and others need a barrier after that.',
  grid: 'No barrier orders two groups. Use Atomics for both, or split the kernel into two tasks.',
};

export type Scope = keyof typeof HINTS;

export function race(element: string, earlier: Party, later: Party, scope: Scope): KernelError {
  const lines = [earlier, later].map(
    ({ name, kind, site }) => `\n  ${name} ${VERBS[kind]} ${site.array} at ${formatLocation(site.location)}`,
  );
  const details = { location: later.site.location, hint: HINTS[scope] };
  return new KernelError('DATA_RACE', `A data race on ${element}:${lines.join('')}`, details);
}

export function unwrittenRead(element: string, reader: string, { location }: AccessSite): KernelError {
  return new KernelError('UNWRITTEN_READ', `${element} is read by ${reader}, and nothing has written it`, {
    location,
    hint: 'A local array starts with any contents. Write the element, and pass a barrier, before reading it.',
  });
}

export function divergence(waiting: string, barrier: BarrierSite, other: string, theirs?: BarrierSite): KernelError {
  const instead = theirs ? `waits at ${formatLocation(theirs.location)}` : 'has ended';
  const message = `Not every work-item reaches this barrier: ${waiting} waits here, and ${other} ${instead}`;
  return new KernelError('DIVERGENT_BARRIER', message, {
    location: barrier.location,
    hint: 'All of a group must pass the same barriers. Put the condition around the work, and not around the barrier or a return.',
  });
}
