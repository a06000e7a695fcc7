import { cpuConformanceSuite } from './suite.js';

cpuConformanceSuite('portable');
