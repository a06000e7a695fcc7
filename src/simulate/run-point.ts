// Runs all the shots of a circuit whose parameters have values, and reads what was asked for.

import { Execution } from '../circuit/execution.js';
import { histories } from '../statevec/branching.js';
import { between, shareOut, type Report } from '../statevec/progress.js';
import { monotonicMs, type Timeline } from '../statevec/timeline.js';
import { ShotCounter, type Counting } from './shots.js';
import { effortOf } from './effort.js';
import { Findings } from './findings.js';
import type { Point, Reader } from './readings.js';
import { refuseSave } from './state-files.js';

export const DEFAULT_SHOTS = 1024;

/** What the points of a run share. */
export interface Setting extends Counting {
  readonly backend: 'cpu' | 'cuda';
  readonly reader: Reader;
  /** Absent if no counts are wanted. */
  readonly shots?: number;
  readonly seed: number;
  readonly save?: string;
  readonly copyBytes?: number;
  readonly timeline?: Timeline;
}

/** The engine must hold the state to start from. `readMs` is the time of all but the gates. */
export async function runPoint(point: Point, setting: Setting, report?: Report) {
  const { engine, stored, reader, shots, seed, save, copyBytes, timeline } = setting;
  const walked = shots ?? DEFAULT_SHOTS;
  const parts = shareOut(
    report,
    effortOf({
      backend: setting.backend,
      storedQubits: stored.count,
      instructions: point.bound.instructions.length,
      shots: shots ?? 0,
      strings: reader.strings,
      gradients: reader.gradients,
      saves: save !== undefined,
    }),
  );
  const counter = shots ? new ShotCounter(point.bound, setting) : undefined;
  const findings = new Findings(reader);
  const endings = histories(engine, new Execution(point.bound), {
    stored,
    shots: walked,
    seed,
    copyBytes,
    planning: reader.planning,
    onChance: save ? refuseSave : findings.onChance,
    report: parts.gates,
  });

  let readMs = 0;
  let finished = 0;
  for await (const ending of endings) {
    const endedAt = monotonicMs();
    const [from, to] = [finished / walked, (finished += ending.shots) / walked];
    await counter?.add(ending, between(parts.shots, from, to));
    await findings.read(point, ending.shots, between(parts.readings, from, to));
    if (save) await engine.save(save, parts.save);
    const readAt = monotonicMs();
    timeline?.add('read', endedAt, readAt);
    readMs += readAt - endedAt;
  }

  const walkedAt = monotonicMs();
  const found = findings.finish();
  const classical = counter?.outputs;
  const outputs = {
    ...(found.standardError !== undefined && { seed, shots: walked }),
    ...(counter && { seed, shots, counts: await counter.counts.finish(engine.brake.rest) }),
    ...(classical && { outputs: classical }),
    ...found,
  };
  await engine.confirm(outputs, counter?.counts.bytes ?? 0);
  return { outputs, readMs: readMs + monotonicMs() - walkedAt };
}
