import { speedUps } from './comparisons.js';
import { comparedTime, present, type SuiteReport } from './report.js';

const ROW_HEIGHT = 24;
const MARGIN = { top: 70, bottom: 55, left: 140, right: 30 };
/** Okabe and Ito's, which readers who are colour-blind can tell apart. */
const COLOURS = ['#d55e00', '#0072b2', '#e69f00', '#cc79a7', '#56b4e9', '#009e73', '#000000'];
const PEER_SYMBOLS = ['triangle', 'diamond', 'rect'];

/** An SVG of each contender's speed-up over Node or direct CUDA C, or over the last contender if neither ran. */
export async function chart(report: SuiteReport): Promise<string> {
  // It takes half a second to load, which a run without a chart should not pay.
  const { init } = await import('echarts');
  const contenders = present(report);
  const baseline = contenders.find(({ name }) => name === 'node' || name === 'cuda-c') ?? contenders.at(-1);
  const others = contenders.filter((contender) => contender !== baseline);
  const height = MARGIN.top + MARGIN.bottom + ROW_HEIGHT * report.rows.length;
  const drawing = init(null, null, { renderer: 'svg', ssr: true, width: 900, height });
  drawing.setOption({
    animation: false,
    backgroundColor: '#fff',
    color: COLOURS,
    title: {
      text: report.gpu?.card ?? `${report.machine.cpu}, threads: ${report.threads}`,
      top: 5,
      textStyle: { fontSize: 14 },
    },
    legend: { top: 35, itemWidth: 14, itemGap: 24 },
    grid: MARGIN,
    xAxis: {
      type: 'log',
      name: `Speed-up over ${baseline?.name}, ${report.gpu ? 'of the kernel alone' : 'from end to end'}`,
      nameLocation: 'middle',
      nameGap: 30,
      axisLabel: { formatter: '{value}×' },
      minorSplitLine: { show: true },
    },
    yAxis: {
      type: 'category',
      inverse: true,
      data: report.rows.map(({ name }) => name),
      axisLine: { onZero: false },
      splitLine: { show: true },
    },
    series: others.map(({ name, kind }, at) => ({
      name,
      type: 'scatter',
      symbol: kind === 'device' ? 'circle' : PEER_SYMBOLS[at % PEER_SYMBOLS.length],
      symbolSize: kind === 'device' ? 13 : 9,
      data: speedUps(report.rows, name, [baseline!.name], comparedTime(report)).map(({ benchmark, value }) => [
        value,
        benchmark,
      ]),
    })),
  });
  const svg = drawing.renderToSVGString();
  drawing.dispose();
  return svg;
}
