import { readFileSync } from 'node:fs';
import { once } from 'node:events';
import { createServer } from 'node:http';

/** Serves tarballs as an npm registry does, on this machine. Each package is `{ manifest, tarball, integrity }`. */
export async function serveRegistry(packages) {
  const server = createServer((request, response) => {
    const [, name, wantsTarball] = /^\/(.*?)(\.tgz)?$/.exec(decodeURIComponent(request.url));
    const found = packages.find(({ manifest }) => manifest.name === name);
    if (!found) return response.writeHead(404).end('{}');
    const { manifest, tarball, integrity } = found;
    if (wantsTarball) return response.end(readFileSync(tarball));
    const dist = { tarball: `${url}${name}.tgz`, integrity };
    response.setHeader('content-type', 'application/json');
    response.end(
      JSON.stringify({
        name,
        'dist-tags': { latest: manifest.version },
        versions: { [manifest.version]: { ...manifest, dist } },
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/`;
  return { url, close: () => server.close() };
}
