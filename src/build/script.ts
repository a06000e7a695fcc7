import { QsimError } from '../errors.js';
import { buildAddon, checkCanBuild, type BuildOptions } from './build-addon.js';

/** Builds the addon for an npm script, reporting on stderr. Resolves to whether it was built. */
export async function buildInScript(options: Pick<BuildOptions, 'mayLeaveOut'>): Promise<boolean> {
  const onOutput = (text: string) => void process.stderr.write(text);
  try {
    checkCanBuild();
    onOutput(`${await buildAddon({ ...options, onOutput })}\n`);
    return true;
  } catch (error) {
    if (!(error instanceof QsimError)) throw error;
    onOutput(`error: ${error.message}\n`);
    return false;
  }
}
