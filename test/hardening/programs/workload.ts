// Prints what every kernel finds, for the test to compare.

import { runEveryKernel } from './every-kernel.js';
import { readRequest, say } from './request.js';

const { qubits, layers, options } = readRequest<{ qubits: number; layers: number }>();
say(JSON.stringify(await runEveryKernel(qubits, layers, options)));
say('done');
