// Runs before each test file that shares its process, and undoes what the one before it left.

import { vi } from 'vitest';
import { LIBRARY_CONTEXT } from '../../src/methods/context.js';

vi.unstubAllEnvs();
LIBRARY_CONTEXT.surveys.forget();
LIBRARY_CONTEXT.plans.clear();
