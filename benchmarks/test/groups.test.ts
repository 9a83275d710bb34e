import { expect, it } from 'vitest';
import { tiledMatch } from '../src/groups/matches.js';
import { play } from '../src/groups/play.js';

it('times a kernel beside a rival, and refuses one whose result differs', async () => {
  const match = tiledMatch(32);
  const method = { device: 'js', rounds: 1, repeats: 2 };
  expect(Math.min(...(await play({ ...match, rival: match.ours }, method)))).toBeGreaterThan(0);
  const clear = (c: Float32Array): void => void c.fill(0);
  const rival: typeof match.rival = { add: (graph, id) => graph.task(id, clear, match.output as Float32Array) };
  await expect(play({ ...match, rival }, method)).rejects.toThrow("and the rival's is 0");
});
