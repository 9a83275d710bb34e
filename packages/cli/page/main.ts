/** What is chosen, and the panes that follow from it. */
import type { PageData, Phase } from '../src/igv/page-data.js';
import { byId, html } from './dom.js';
import { graphOf } from './graph.js';
import { changesOf, compare, sourceOf, textOf } from './listings.js';

const { files, listings, compilations } = JSON.parse(byId('data').textContent) as PageData;

const phaseButtons = new Map<Phase, HTMLElement>();
let phase: Phase | undefined;
let view = 'changes';
let selected = new Set<string>();

const placesOf = (element: Element): string[] => element.getAttribute('data-places')!.split(' ');
const changesNothing = ({ listing, before }: Phase): boolean => listing === before;

function show(id: string, elements: readonly Element[]): void {
  byId(id).replaceChildren();
  for (const element of elements) byId(id).append(element);
}

/** Marks all that comes from the selected lines, and brings it into sight, except in the pane that was clicked. */
function highlight(clicked?: Element | null): void {
  for (const element of document.querySelectorAll('[data-places]'))
    element.classList.toggle(
      'linked',
      placesOf(element).some((place) => selected.has(place)),
    );
  for (const pane of document.querySelectorAll('.pane')) {
    const first = pane.querySelector('.linked');
    if (!first || pane === clicked) continue;
    first.scrollIntoView({ block: 'center', inline: 'center' });
    if (first instanceof HTMLElement) pane.scrollLeft = 0;
  }
}

function showPhase(chosen: Phase | undefined): void {
  phase = chosen;
  for (const [each, button] of phaseButtons) button.ariaPressed = String(each === phase);
  for (const button of byId('views').querySelectorAll('button')) button.ariaPressed = String(button.value === view);
  const time = phase?.milliseconds === undefined ? '' : `, ${phase.milliseconds.toFixed(1)} ms`;
  byId('phase-title').textContent = phase ? `After ${phase.name}${time}` : 'No phase';
  if (!phase) return show('ir', []);
  const [before, after] = [listings[phase.before ?? phase.listing], listings[phase.listing]];
  show('ir', view === 'graph' ? graphOf(after, selected) : view === 'text' ? textOf(after) : changesOf(before, after));
  phaseButtons.get(phase)!.scrollIntoView({ block: 'nearest' });
  highlight(byId('source'));
}

function summarize(each: Phase): string {
  if (each.before === undefined) return `${listings[each.listing].lines.length} lines`;
  if (changesNothing(each)) return '';
  const changes = compare(listings[each.before], listings[each.listing]);
  const total = (kind: 'added' | 'removed'): number =>
    changes.reduce((sum, part) => sum + (part[kind] ? part.count : 0), 0);
  return `+${total('added')} −${total('removed')}`;
}

function buttonFor(each: Phase): HTMLElement {
  const button = html('button', { class: changesNothing(each) ? 'idle' : '' }, [
    each.name,
    html('small', {}, [summarize(each)]),
  ]);
  button.onclick = () => showPhase(each);
  phaseButtons.set(each, button);
  return button;
}

function showCompilation(position: number): void {
  const { stages, code } = compilations[position];
  const phases = stages.flatMap((stage) => stage.phases);
  phaseButtons.clear();
  show(
    'phases',
    stages.flatMap((stage) => [html('h3', {}, [stage.title]), ...stage.phases.map(buttonFor)]),
  );
  show('source', sourceOf(files, [...new Set(phases.map(({ listing }) => listings[listing]))]));
  byId('code-title').textContent = code ? `Code for ${code.device}` : 'Code';
  const absence = 'None: the host runs this loop and launches those inside it, or its last phase failed.';
  show('code', code ? textOf(listings[code.listing]) : [html('p', {}, [absence])]);
  showPhase(phases[0]);
}

const menu = byId('compilations') as HTMLSelectElement;
menu.append(
  ...compilations.map(({ title, code }) => new Option(`${title}, ${code ? `on ${code.device}` : 'on the host'}`)),
);
menu.selectedIndex = Math.max(
  0,
  compilations.findIndex(({ code }) => code),
);
menu.onchange = () => showCompilation(menu.selectedIndex);

for (const button of byId('views').querySelectorAll('button')) {
  button.onclick = () => {
    view = button.value;
    showPhase(phase);
  };
}

document.addEventListener('click', ({ target }) => {
  const linked = (target as Element).closest('[data-places]');
  if (!linked) return;
  const pane = linked.closest('.pane');
  // The first place is the op's own. Its callers' lines stand for much else.
  selected = new Set(placesOf(linked).slice(0, 1));
  if (view === 'graph' && pane !== byId('ir')) showPhase(phase);
  highlight(pane);
});

document.addEventListener('keydown', (event) => {
  if (event.target === menu || !['ArrowUp', 'ArrowDown'].includes(event.key)) return;
  event.preventDefault();
  const stops = [...phaseButtons.keys()].filter((each) => each === phase || !changesNothing(each));
  showPhase(stops[stops.indexOf(phase!) + (event.key === 'ArrowUp' ? -1 : 1)] ?? phase);
});

showCompilation(menu.selectedIndex);
