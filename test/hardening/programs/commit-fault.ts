import { loadAddon } from '#internal/platform/addon.js';
import { readRequest } from './request.js';

const checking = loadAddon() as unknown as { commitFault(name: string): void };
checking.commitFault(readRequest<{ fault: string }>().fault);
