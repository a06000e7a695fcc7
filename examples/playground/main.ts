// The page. What a user types reaches it only as text, or inside an image, where nothing can run.

import { Assistant } from './assistant.js';
import type { Histogram, Reply, Task } from './messages.js';

/** The pause in typing after which the circuit is drawn again. */
const PAUSE_MS = 200;

const element = <Kind extends HTMLElement>(id: string) => document.getElementById(id) as Kind;
const form = element<HTMLFormElement>('form');
const program = element<HTMLTextAreaElement>('program');
const circuit = element<HTMLImageElement>('circuit');
const counts = element<HTMLTableElement>('counts');
const progress = element<HTMLProgressElement>('progress');
const precision = element<HTMLSelectElement>('precision');
const stop = element<HTMLButtonElement>('stop');
const [shots, seed, params] = ['shots', 'seed', 'params'].map(element<HTMLInputElement>);
const [lines, problem, warnings, status] = ['lines', 'problem', 'warnings', 'status'].map(
  element<HTMLElement>,
);

const drawer = new Assistant((reply) => {
  circuit.hidden = reply.kind !== 'picture';
  if (reply.kind === 'error') showProblem(reply);
  if (reply.kind !== 'picture') return;
  circuit.src = `data:image/svg+xml,${encodeURIComponent(reply.svg.toWellFormed())}`;
  warnings.textContent = reply.warnings.join('\n');
});

const runner = new Assistant((reply) => {
  if (reply.kind === 'progress') progress.value = reply.fraction;
  if (reply.kind === 'counts') showRun(reply.summary, reply.histograms);
  if (reply.kind !== 'error') return;
  showRun('');
  showProblem(reply);
});

function showProblem({ message, line = 0 }: Omit<Extract<Reply, { kind: 'error' }>, 'kind'>): void {
  problem.textContent = message;
  const numbers = program.value.split('\n').map((_, at) => `${at + 1}\n`);
  const mark = Object.assign(document.createElement('mark'), { textContent: numbers[line - 1] });
  lines.replaceChildren(
    numbers.slice(0, Math.max(line - 1, 0)).join(''),
    line > 0 ? mark : '',
    numbers.slice(line).join(''),
  );
  lines.scrollTop = program.scrollTop;
}

function showRun(summary: string, histograms: readonly Histogram[] = []): void {
  status.textContent = summary;
  progress.hidden = stop.disabled = !runner.isBusy;
  progress.removeAttribute('value');
  counts.replaceChildren();
  histograms.forEach(addHistogram);
}

function addHistogram({ title, outcomes }: Histogram): void {
  const rows = counts.createTBody();
  const heading = Object.assign(document.createElement('th'), { textContent: title, colSpan: 3 });
  rows.insertRow().append(heading);
  const most = Math.max(...outcomes.map(([, count]) => count));
  for (const [value, count] of outcomes) {
    const row = rows.insertRow();
    row.insertCell().textContent = value;
    row.insertCell().textContent = String(count);
    const bar = row.insertCell().appendChild(document.createElement('div'));
    bar.className = 'bar';
    bar.style.width = `${(100 * count) / most}%`;
  }
}

function readProgram(): Task {
  const entries = params.value.split(';').filter((entry) => entry.trim() !== '');
  const pairs = entries.map((entry) => {
    const [name, ...value] = entry.split('=');
    return [name.trim(), value.join('=').trim()] as const;
  });
  return { program: program.value, params: Object.fromEntries(pairs) };
}

let timer: ReturnType<typeof setTimeout> | undefined;

/** Counts of an earlier program would pass for this one's, so they go. */
function onEdit(): void {
  runner.stop();
  drawer.stop();
  showRun('Press Run.');
  showProblem({ message: '' });
  warnings.textContent = '';
  clearTimeout(timer);
  timer = setTimeout(() => drawer.start(readProgram()), PAUSE_MS);
}

for (const field of [program, params]) field.addEventListener('input', onEdit);
program.addEventListener('scroll', () => (lines.scrollTop = program.scrollTop));
program.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
  if (key === 'Enter' && (ctrlKey || metaKey)) form.requestSubmit();
});
form.addEventListener('submit', (event) => {
  event.preventDefault();
  const run = {
    shots: shots.valueAsNumber,
    seed: seed.value === '' ? undefined : seed.valueAsNumber,
    precision: precision.value as 'f32' | 'f64',
  };
  runner.start({ ...readProgram(), run });
  showRun('Running…');
  showProblem({ message: '' });
});
stop.addEventListener('click', () => {
  runner.stop();
  showRun('Stopped.');
});

onEdit();
form.requestSubmit();
