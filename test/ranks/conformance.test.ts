import { describe, it } from 'vitest';
import { IS_THOROUGH } from '../conformance/settings.js';
import { TOPOLOGIES, environmentFor, pretendMachine } from '../support/checking-device.js';
import { HAS_MPI, type JobOptions } from '../support/launcher.js';
import { CHECKING_ADDON } from '../support/targets.js';
import { expectConformance } from './run-conformance.js';

function expectOnCpu(ranks: number, transport: JobOptions['transport']) {
  const routes = Array<'staged'>(ranks).fill('staged');
  return expectConformance(
    { name: `${ranks} ranks over ${transport}`, backend: 'cpu', routes },
    { transport },
  );
}

describe.runIf(HAS_MPI && IS_THOROUGH)('the conformance suite on ranks (needs Open MPI)', () => {
  it.each([
    [2, 'shared memory'],
    [4, 'TCP'],
  ] as const)('passes on %i CPU ranks over %s', expectOnCpu);

  it('passes on pretend GPUs, of which some pairs map each other and the rest stage', () =>
    expectConformance(
      {
        name: 'ranks on pretend GPUs',
        backend: 'cuda',
        addon: CHECKING_ADDON,
        routes: ['staged', 'ipc', 'staged', 'ipc'],
      },
      { env: environmentFor(pretendMachine(4, TOPOLOGIES['linked pairs'])) },
    ));
});
