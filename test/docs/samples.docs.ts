// Runs the samples as a reader would: those of each page in order, in a folder that has the package.

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import ts from 'typescript';
import { expect, it } from 'vitest';
import { HAS_MPI, LAUNCHER_ENVIRONMENT } from '../support/launcher.js';
import { PROJECT_ROOT } from '../support/processes.js';
import { withProjectFolder, type ProjectFolder } from '../support/project-folder.js';
import { PAGES, type Sample } from './pages.js';

/** The Python package's tests run the samples in Python. */
const NOT_RUN_HERE = ['text', 'json', 'python'];
const OPTIONS: ts.CompilerOptions = {
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.NodeNext,
  strict: true,
  checkJs: true,
  noEmit: true,
  skipLibCheck: true,
  types: ['node'],
  typeRoots: [join(PROJECT_ROOT, 'node_modules/@types')],
};

/** The reference's blocks are declarations, and its generator checks it. */
const GUIDES = PAGES.filter(({ path }) => path !== 'docs/api.md');
const isRun = ({ language, excuse }: Sample) => !NOT_RUN_HERE.includes(language) && !excuse;
const isScript = ({ language }: Sample) => language === 'ts' || language === 'js';

async function outputOf(script: string, { place }: Sample, folder: ProjectFolder): Promise<string> {
  const { status, stdout, stderr } = await folder.shell(script, LAUNCHER_ENVIRONMENT);
  expect(status, `${place}\n${stderr}`).toBe(0);
  return stdout;
}

/** A `console` block has commands after `$ `, each with its output, in which `...` is any text. */
async function checkSession(sample: Sample, folder: ProjectFolder): Promise<void> {
  const [before, ...turns] = sample.code.split(/^\$ /m);
  expect(before, sample.place).toBe('');
  for (const turn of turns) {
    const [command, ...lines] = turn.trimEnd().split('\n');
    const parts = lines.join('\n').split('...');
    const pattern = parts.map((part) => part.replace(/[^\w\n]/g, '\\$&')).join('[^]*');
    const output = (await outputOf(command, sample, folder)).trimEnd();
    expect(output, sample.place).toMatch(new RegExp(`^${pattern}$`));
  }
}

async function runSample(sample: Sample, folder: ProjectFolder): Promise<void> {
  const { language, code, place } = sample;
  if (language === 'console') return checkSession(sample, folder);
  if (isScript(sample)) {
    const compilerOptions = { target: OPTIONS.target, module: ts.ModuleKind.ES2022 };
    await writeFile(join(folder.path, 'sample.js'), ts.transpile(code, compilerOptions));
    await outputOf('node sample.js', sample, folder);
    return;
  }
  expect(language, `${place} is in no language that can be run, and gives no reason`).toBe('sh');
  await outputOf(code, sample, folder);
}

it.for(GUIDES.filter(({ samples }) => samples.some(isRun)))(
  'the samples of $path run',
  async ({ samples }, { skip }) => {
    skip(!HAS_MPI && samples.some(({ code }) => code.includes('mpirun')), 'Open MPI is missing');
    await withProjectFolder(async (folder) => {
      for (const sample of samples.filter(isRun)) await runSample(sample, folder);
    });
  },
);

it('the samples have no error of type', async () => {
  const scripts = GUIDES.flatMap(({ samples }) => samples.filter(isScript));
  expect(scripts.length).toBeGreaterThan(10);
  await withProjectFolder(async ({ path }) => {
    const files = scripts.map(({ place, language }) =>
      join(path, `${place.replace(/\W/g, '-')}.${language}`),
    );
    await Promise.all(files.map((file, at) => writeFile(file, scripts[at].code)));
    const errors = ts.getPreEmitDiagnostics(ts.createProgram(files, OPTIONS));
    expect(ts.formatDiagnostics(errors, ts.createCompilerHost(OPTIONS))).toBe('');
  });
});
