import type { Monitor } from '../control/monitor.js';
import { place, warnOf } from '../devices/place.js';
import { RecentSurveys } from '../devices/recent-surveys.js';
import type { PlacementOptions } from '../placement/options.js';
import { ScheduleCache } from '../plan/schedule/cache.js';
import { explainWasm } from '../platform/index.js';
import { ShardedState } from '../statevec/sharded-state.js';
import { KeptPlans } from './batch/kept-plans.js';
import { ProgramCache } from './batch/programs.js';

/** What lasts from one request to the next: the way to the devices, and the caches. */
export class RunContext {
  readonly schedules = new ScheduleCache();
  readonly programs = new ProgramCache();
  readonly plans = new KeptPlans(this.programs);
  readonly surveys = new RecentSurveys();

  constructor(
    /** Takes what the user should be told, such as why a state is not where it was asked to be. */
    readonly notify: (notices: readonly string[]) => void = warnOf,
    /** The room for copies of a state where shots branch. By default, half of what is free. */
    readonly copyBytes?: number,
  ) {}

  /** The state |0...0>, for about so many `gates`. One that does not fit is refused before anything is allocated. */
  async allocate(
    qubits: number,
    options: PlacementOptions,
    monitor?: Monitor,
    gates?: number,
  ): Promise<ShardedState> {
    this.notify(explainWasm(options.backend));
    const { placement, notices } = await place(qubits, options, { gates });
    this.notify(notices);
    const state = await ShardedState.allocate(qubits, placement, monitor);
    this.notify(state.notices);
    return state;
  }
}

/** The context of the library's calls. */
export const LIBRARY_CONTEXT = new RunContext();
