// The suite's seeded counts are compared with those of the native addon.

import { affordable, conformanceSuite } from '../conformance/suite.js';
import { wasmTargets } from '../support/targets.js';

conformanceSuite('WebAssembly', affordable(wasmTargets()));
