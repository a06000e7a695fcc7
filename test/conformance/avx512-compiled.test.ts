import { cpuConformanceSuite } from './suite.js';

cpuConformanceSuite('avx512-compiled');
