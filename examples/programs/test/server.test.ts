import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { expect, it } from 'vitest';
import { run, start } from './support.js';

it("under load, every answer is Node's and the memory stays flat", async () => {
  expect(await run('load-test --requests 300 --side 400 --rows 5000')).toMatch(/^Verified +the server's memory/m);
});

it('answers other requests while a kernel runs, and outlives bad ones', async () => {
  // The slowest device leaves the most room between the kernel's start and its end.
  const url = await start('server --rows 10', { SQUALL_DEVICE: 'js' }).lineWith('http:');
  const post = (path: string, bytes: number) => fetch(url + path, { method: 'POST', body: new Uint8Array(bytes) });

  const long = request(`${url}/edges?width=4000`, { method: 'POST' });
  let hasEnded = false;
  long.on('response', () => (hasEnded = true)).on('error', () => (hasEnded = true));
  await once(long.end(new Uint8Array(4e7)), 'finish');
  for (let count = 0; count < 40; count++) await (await post('/nearest', 1)).arrayBuffer();
  expect(hasEnded).toBe(false);

  const socket = connect(Number(new URL(url).port), '127.0.0.1').resume();
  await once(socket.end('POST /nearest HTTP/1.1\r\nHost: x\r\nContent-Length: 128\r\n\r\nshort'), 'close');
  for (const [path, bytes, error] of [
    ['/nearest', 5, 'A query is 128 bytes, not 5'],
    ['/edges?width=7', 10, "?width= must divide the body's 10 bytes into rows"],
    ['/edges', 0, "?width= must divide the body's 0 bytes into rows"],
    ['/other', 1, 'There is no POST /other'],
  ] as const) {
    expect(await (await post(path, bytes)).json()).toEqual({ error });
  }
});
