import { machineCodeSuite } from './suite.js';

machineCodeSuite('avx2-compiled');
