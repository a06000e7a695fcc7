// The suite with overlap and with shards in host memory. `npm test` has no time for it.

import { beforeEach, describe } from 'vitest';
import { TOPOLOGIES, pretendMachine, useMachine } from '../support/checking-device.js';
import { CHECKING_ADDON as addon, hostShardTarget } from '../support/targets.js';
import { IS_THOROUGH, takeShare } from './settings.js';
import { conformanceSuite } from './suite.js';

takeShare(0.1);

describe.runIf(IS_THOROUGH).each(Object.entries(TOPOLOGIES))('%s', (name, linkOf) => {
  beforeEach(() => void useMachine(pretendMachine(4, linkOf)));
  conformanceSuite(
    `pretend GPUs with ${name}`,
    [
      { options: { backend: 'cuda', precision: 'f64', shards: 4, gpus: 4 }, addon },
      hostShardTarget('f32', 2, 3, addon),
    ],
    // A batch uses no link.
    { mostQubits: 15, batches: false },
  );
});
