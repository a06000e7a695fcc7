import { machineCodeSuite } from './suite.js';

machineCodeSuite('avx512-compiled');
