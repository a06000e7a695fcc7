// How far a piece of work has come. Each piece reports its own share, and its caller scales that.

/** Takes the share of some work that is done, from 0 to 1. */
export type ProgressSink = (share: number) => void;

/** For the part of the work that lies between two shares of it. */
export function between(
  report: ProgressSink | undefined,
  from: number,
  to: number,
): ProgressSink | undefined {
  return report && ((share) => report(from + share * (to - from)));
}

/** For parts that may advance in any order, and that count by their weights. */
export function shareOut<Name extends string>(
  report: ProgressSink | undefined,
  weights: Readonly<Record<Name, number>>,
): Partial<Record<Name, ProgressSink>> {
  const reports: Partial<Record<Name, ProgressSink>> = {};
  if (report === undefined) return reports;
  const names = Object.keys(weights) as Name[];
  const total = names.reduce((sum, name) => sum + weights[name], 0);
  let done = 0;
  for (const name of names) {
    let own = 0;
    reports[name] = (share) => {
      done += (share - own) * weights[name];
      own = share;
      report(total > 0 ? done / total : 0);
    };
  }
  return reports;
}

const GUESS_INTERVAL_MS = 100;

/** Goes by the clock while it waits for work that reports nothing, and should take about so long. */
export function guessProgress<Result>(
  work: Promise<Result>,
  seconds: number,
  report: ProgressSink | undefined,
): Promise<Result> {
  if (!report) return work;
  const startedAt = performance.now();
  const guess = () => report(Math.tanh((performance.now() - startedAt) / 1000 / seconds));
  const timer = setInterval(guess, GUESS_INTERVAL_MS);
  return work.finally(() => clearInterval(timer));
}
