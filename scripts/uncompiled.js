// What the command does without dist/: in a checkout or an install from git, with scripts off.

import { compile } from './compile.js';
import { PACKAGE_ROOT } from './npm.js';

const DEVICE_FAILED = 4;

/**
 * Makes dist/ if the words after `qsim` ask for a build, and otherwise says to ask for one.
 * @param {readonly string[]} words
 * @returns {boolean} Whether the command can now run.
 */
export function compileOrExplain(words) {
  let problem = "qsim is not built: npm's install scripts were turned off.\n  To build it, run:";
  if (words[0] === 'build') {
    try {
      compile();
      return true;
    } catch (error) {
      problem = `qsim's TypeScript was not compiled: ${String(error)}\n  Mend that, then run:`;
    }
  }
  const command = `'${PACKAGE_ROOT.replaceAll("'", "'\\''")}bin/qsim.js'`;
  process.stderr.write(`error: ${problem}\n    node ${command} build\n`);
  process.exitCode = DEVICE_FAILED;
  return false;
}
