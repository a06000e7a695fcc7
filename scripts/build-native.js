// Builds the addon for work on qsim, where an error in the CUDA or MPI code must not be passed over.

import { buildInScript } from '#internal/build/script.js';

if (!(await buildInScript({ mayLeaveOut: false }))) process.exitCode = 1;
