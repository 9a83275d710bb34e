// Joins the page of --igv into one file, which needs nothing beside it.
import { readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const { outputFiles } = await build({
  entryPoints: ['page/main.ts', 'page/style.css'],
  outdir: 'dist',
  bundle: true,
  minify: true,
  write: false,
});
const [script, style] = outputFiles.map(({ text }) => text);
const page = readFileSync('page/index.html', 'utf8')
  .replace('<link rel="stylesheet" href="style.css" />', () => `<style>${style}</style>`)
  .replace('<script src="main.ts"></script>', () => `<script>${script}</script>`);
writeFileSync('dist/page.html', page);
