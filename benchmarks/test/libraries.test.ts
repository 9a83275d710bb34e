import { load } from '@squall/library-sdk';
import { expect, it } from 'vitest';
import { callsAt } from '../src/libraries/calls.js';
import { argumentsOf } from '../src/libraries/inputs.js';
import { measure, ROUTINES, type Peer } from '../src/libraries/measure.js';

/** Node, in PyTorch's place. */
const peerScaledBy = (factor: number): Peer => ({
  async prepare(call, indices) {
    const { args, output } = argumentsOf(call);
    ROUTINES[call.routine](...args);
    return indices.map((index) => factor * load(output, index));
  },
  time: async () => 4,
});

it('times a library task beside a peer, and refuses one whose result differs', async () => {
  const [call] = callsAt(64);
  const method = { device: 'js', rounds: 1, repeats: 2 };
  expect(await measure(call, peerScaledBy(1), method)).toMatchObject({ ran: 'definition', peerMicroseconds: 2000 });
  await expect(measure(call, peerScaledBy(1.01), method)).rejects.toThrow("and the peer's is");
});

it('has a call of every routine', () => {
  expect(new Set(callsAt(1).map(({ routine }) => routine))).toEqual(new Set(Object.keys(ROUTINES)));
});
