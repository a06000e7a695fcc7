import type { Monitor } from '../control/monitor.js';
import type { RunContext } from './context.js';

/** A way of simulating. It is made for the `ResultTable` of one request, or for several. */
export interface Method {
  /** Fills the tables. Whatever happens, it leaves nothing allocated. */
  answer(context: RunContext, monitor: Monitor): Promise<void>;
}
