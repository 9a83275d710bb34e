// Runs kernels for concurrent requests on loopback. With --plain it calls the same functions without Squall.
//   POST /edges?width=640   a grey picture's bytes, for those of its edges
//   POST /nearest           128 signed bytes, for the nearest row of an index that stays on the device
//   GET  /health            the memory in use, and the event loop's delay since the last such request
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { buffer } from 'node:stream/consumers';
import { accelerate, DeviceArray } from '@squall/api';
import { DIMENSIONS, edgesOf, makeIndex, nearest } from './server/kernels.js';
import { readOptions, refuse } from './support/options.js';

const MAX_BODY = 2 ** 26;
const { port, rows, plain } = readOptions({ port: 0, rows: 100_000, plain: false });

const index = makeIndex(rows);
const resident = DeviceArray.from(index);
const [fastEdges, fastNearest] = [accelerate(edgesOf), accelerate(nearest)];
const delay = monitorEventLoopDelay({ resolution: 1 });

type Reply = [status: number, body: Uint8Array | object];
const badRequest = (error: string): Reply => [400, { error }];

async function answer(request: IncomingMessage): Promise<Reply> {
  const [path, query] = request.url!.split('?');
  const route = `${request.method} ${path}`;
  if (route === 'GET /health') {
    globalThis.gc?.();
    const health = { rss: process.memoryUsage.rss(), delayMs: delay.percentile(99) / 1e6, device: resident.device };
    delay.reset();
    return [200, health];
  }
  if (route !== 'POST /edges' && route !== 'POST /nearest') return [404, { error: `There is no ${route}` }];
  if (!(Number(request.headers['content-length']) <= MAX_BODY))
    return badRequest(`The body needs a Content-Length of at most ${MAX_BODY}`);

  const body = await buffer(request);
  if (path === '/nearest') {
    if (body.length !== DIMENSIONS) return badRequest(`A query is ${DIMENSIONS} bytes, not ${body.length}`);
    return [200, plain ? nearest(index, new Int8Array(body)) : await fastNearest(resident, new Int8Array(body))];
  }
  const width = Number(new URLSearchParams(query).get('width'));
  if (!Number.isInteger(width) || width < 1 || body.length === 0 || body.length % width !== 0)
    return badRequest(`?width= must divide the body's ${body.length} bytes into rows`);
  const edges = await (plain ? edgesOf : fastEdges)(new Uint8ClampedArray(body), width);
  return [200, new Uint8Array(edges.buffer)];
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request).catch((error: Error): Reply => [500, { error: error.message }]);
  const isBytes = body instanceof Uint8Array;
  response.writeHead(status, { 'content-type': isBytes ? 'application/octet-stream' : 'application/json' });
  response.end(isBytes ? body : JSON.stringify(body));
});

delay.enable();
server.on('error', (error) => refuse(error.message));
server.listen(port, '127.0.0.1', () => console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`));
