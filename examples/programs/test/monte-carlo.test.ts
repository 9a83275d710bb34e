import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { expect, it } from 'vitest';
import { run, start, startProcess } from './support.js';

const isDue = !spawnSync('redis-server', ['--version']).error || process.env.SQUALL_EXPECT_DEVICES?.includes('redis');

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

it.runIf(isDue)('the price is the same when a worker is killed, and one on another device takes over', async () => {
  const port = await freePort();
  await startProcess('redis-server', ['--bind', '127.0.0.1', '--port', `${port}`, '--save', '']).lineWith('Ready');
  const redis = `--redis redis://127.0.0.1:${port}`;
  const startWorker = (env = {}) => start(`monte-carlo-worker ${redis} --lease 2000`, env);
  const price = async (seed: number) => {
    const output = await run(`monte-carlo ${redis} --shards 6 --paths 20000 --seed ${seed}`);
    expect(output).toMatch(/^Verified/m);
    return { price: /^Price +(5\.\d+)$/m.exec(output)![1], devices: /^Squall .* on (.*)/m.exec(output)![1] };
  };

  const victim = startWorker({ SQUALL_DEVICE: 'js' });
  const interrupted = price(1);
  await victim.lineWith('Took shard 1');
  victim.child.kill('SIGKILL');
  startWorker({ SQUALL_DEVICE: 'wasm' });
  expect((await interrupted).devices).toContain('wasm:0');

  const [again, other] = await Promise.all([price(1), price(2)]);
  expect(again.price).toBe((await interrupted).price);
  expect(other.price).not.toBe(again.price);
});

it('says so when Redis is not there', async () => {
  await expect(run(`monte-carlo --redis redis://127.0.0.1:${await freePort()}`)).rejects.toThrow(
    /Cannot reach Redis.*ECONNREFUSED/,
  );
});
