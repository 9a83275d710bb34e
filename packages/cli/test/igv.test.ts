import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium, type Browser, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { isExpected, project } from './support.js';

const { SQUALL_TEST_CHROMIUM: executablePath } = process.env;
const { folder, squall } = project('cli-igv');

const CALL = 'energy(new Float32Array(10), new Int32Array(1e5))';

describe.runIf(executablePath || isExpected('chromium'))('the page, in Chromium', () => {
  let browser: Browser;
  const mishaps: string[] = [];

  beforeAll(async () => {
    expect(executablePath).toBeDefined();
    browser = await chromium.launch({ executablePath, args: ['--disable-background-networking'] });
  });
  afterAll(() => browser?.close());

  async function pageFor(backend: string, flag = '--igv'): Promise<Page> {
    const args = ['explain', 'kernels.mjs', '--call', CALL, '--backend', backend, flag];
    expect((await squall(args, { SQUALL_BACKENDS: `wasm,${backend}` })).stderr).toMatch(/Wrote .*squall-igv\.html/);
    const [page, url] = [await browser.newPage(), pathToFileURL(join(folder, 'squall-igv.html')).href];
    page.on('pageerror', ({ message }) => mishaps.push(message));
    page.on('request', (request) => request.url() !== url && mishaps.push(request.url()));
    await page.goto(url);
    return page;
  }

  const textsOf = (page: Page, selector: string): Promise<string[]> => page.locator(selector).allTextContents();
  const click = (page: Page, selector: string, hasText: string | RegExp) =>
    page.locator(selector, { hasText }).first().click();

  it('shows the source, the changes of each phase, the graph and the code, linked line to line', async () => {
    const page = await pageFor('cuda');
    expect((await textsOf(page, 'nav button')).join(' ')).toMatch(
      /frontend.*outline.*parallelize.*lowerNumbers.*schedule.*verify/,
    );

    await click(page, 'nav button', 'parallelize');
    expect(await textsOf(page, '#ir .removed')).toContainEqual(expect.stringContaining('= for '));
    expect(await textsOf(page, '#ir .added')).toContainEqual(expect.stringContaining('= parallel '));

    await click(page, '#source .line', 'const square');
    expect(await textsOf(page, '#ir .linked')).toEqual([expect.stringContaining('mul(%x, %x)')]);
    await click(page, '#code .line', /= a\[/);
    expect(await textsOf(page, '#source .linked')).toEqual(['    const x = a[picks[i]];']);

    await click(page, '#views button', 'Graph');
    expect(await page.locator('#ir polyline').count()).toBeGreaterThan(5);
    await click(page, '#ir g', 'mul(');
    expect(await textsOf(page, '#source .linked')).toEqual(['const square = (x) => x * x;']);

    const title = await page.textContent('#phase-title');
    await page.keyboard.press('ArrowDown');
    expect(await page.textContent('#phase-title')).not.toBe(title);

    expect(await textsOf(page, '#source .line')).toContainEqual(expect.stringMatching(/<\/script><img .*> \$&$/));
    expect([await page.title(), mishaps]).toEqual(["Squall's phases", []]);
  });

  it.each([
    ['js', /x \* x/],
    ['wasm', /f32(x4)?\.mul/],
    ['llvm', /fmul/],
    ['ptx', /mul\.rn\.f32/],
    ['spirv', /OpFMul/],
  ])('links the code of %s, and starts at scheduling with --igvLowTier', async (backend, multiplication) => {
    const page = await pageFor(backend, '--igvLowTier');
    expect((await textsOf(page, 'nav button'))[0]).toMatch(/^schedule/);
    await click(page, '#source .line', 'sum += square(x)');
    const [linked, all] = [await textsOf(page, '#code .linked'), await textsOf(page, '#code .line')];
    expect(linked.join('\n')).toMatch(multiplication);
    expect(linked.length).toBeLessThan(all.length / 2);
    expect([all.filter((line) => line.includes('«')), mishaps]).toEqual([[], []]);
  });
});
