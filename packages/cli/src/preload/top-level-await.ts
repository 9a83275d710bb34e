/**
 * A module hook. `npm init` makes a CommonJS package, in which a TypeScript file with `await` at its top level could only
 * fail. Such a file runs as an ES module.
 */
import { readFileSync } from 'node:fs';
import type { ResolveHook } from 'node:module';

async function hasTopLevelAwait(url: URL): Promise<boolean> {
  const source = readFileSync(url, 'utf8');
  if (!source.includes('await')) return false;
  const { transform } = await import('esbuild');
  return transform(source, { loader: 'ts', format: 'cjs' }).then(
    () => false,
    (error: Error) => error.message.includes('Top-level await'),
  );
}

export const resolve: ResolveHook = async (specifier, context, next) => {
  const resolved = await next(specifier, context);
  const url = new URL(resolved.url);
  const isTypeScript = url.protocol === 'file:' && url.pathname.endsWith('.ts');
  return isTypeScript && (await hasTopLevelAwait(url)) ? { ...resolved, format: 'module' } : resolved;
};
