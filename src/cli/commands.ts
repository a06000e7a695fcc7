import { ArgumentError } from '../errors.js';
import { readManifest } from '../platform/products.js';
import { describeExamples, type Command } from './command.js';
import { runCommand } from './commands/run.js';
import type { Printout } from './stdout.js';

/** All but `run` are loaded only when they are called, which keeps its start short. */
const COMMANDS = new Map<string, { readonly summary: string; readonly execute: Command }>([
  ['run', { summary: 'Run an OpenQASM program for counts or amplitudes', execute: runCommand }],
  [
    'plan',
    {
      summary: "Show a program's memory, stages, exchanges and passes, with nothing allocated",
      execute: async (...call) => (await import('./commands/plan.js')).planCommand(...call),
    },
  ],
  [
    'draw',
    {
      summary: 'Draw a program as text or as SVG',
      execute: async (...call) => (await import('./commands/draw.js')).drawCommand(...call),
    },
  ],
  [
    'devices',
    {
      summary: 'List the devices, the peer-access matrix and the network model',
      execute: async (...call) => (await import('./commands/devices.js')).devicesCommand(...call),
    },
  ],
  [
    'serve',
    {
      summary: 'Answer requests from Python or another language, on stdin and stdout',
      execute: async (...call) => (await import('./commands/serve.js')).serveCommand(...call),
    },
  ],
  [
    'build',
    {
      summary: 'Build the native addon, if it is missing or CUDA or MPI has been installed since',
      execute: async (...call) => (await import('./commands/build.js')).buildCommand(...call),
    },
  ],
]);

const NAME_WIDTH = Math.max(...[...COMMANDS.keys()].map((name) => name.length));
const HELP = [
  'Usage: qsim COMMAND [flags]',
  '',
  ...[...COMMANDS].map(([name, { summary }]) => `  ${name.padEnd(NAME_WIDTH)}  ${summary}`),
  '',
  describeExamples([
    ['qsim run examples/ghz.qasm', 'Draw 1,024 shots and print their histogram'],
    ['qsim run examples/ghz.qasm --gpus 4 --json', 'Spread the state over four GPUs'],
  ]),
  '',
  'qsim COMMAND --help lists its flags, and qsim --version prints the version.',
].join('\n');

/** Does what the words after `qsim` ask. Resolves to the text for stdout. */
export async function dispatch(words: readonly string[], signal: AbortSignal): Promise<Printout> {
  if (words.length === 0) throw new ArgumentError(`a command is needed.\n\n${HELP}`);
  const [name, ...rest] = words;
  if (name === 'help' && rest.length > 0) return dispatch([rest[0], '--help'], signal);
  if (['help', '--help', '-h'].includes(name)) return HELP;
  if (name === '--version') return readManifest().version;
  const command = COMMANDS.get(name);
  if (command) return command.execute(rest, signal);
  const remedy = name.endsWith('.qasm')
    ? `To run that file: qsim run ${name}`
    : `The commands are: ${[...COMMANDS.keys()].join(', ')}.`;
  throw new ArgumentError(`unknown command '${name}'.\n  ${remedy}`);
}
