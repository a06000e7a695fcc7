import { cpuConformanceSuite } from './suite.js';

cpuConformanceSuite('avx2-compiled');
