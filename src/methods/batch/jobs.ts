// Cuts a batch into jobs of bounded time and memory. The cuts follow from the estimates alone, so a
// call adds up its shots in the same order each time, and all ranks make the same jobs.

import { historySeconds, pointSeconds, widthOf, type Hardware } from './estimates.js';
import type { Program } from './programs.js';
import { SAMPLE_LOT, type Workload } from './workload.js';

export const JOB_SECONDS = 0.05;
/** A job's inputs and results stay in a cache, unless the teams need more to be busy. */
const JOB_BYTES = { usual: 2 ** 22, most: 2 ** 26 };
const MAX_PIECES = 1024;
/** Histories differ in length, so each team is to have a few chunks. */
const CHUNKS_PER_TEAM = 4;

/** Some points of a workload that have one program. Without one, they are left to the general method. */
export interface Stretch {
  readonly workload: Workload;
  readonly program: Program | undefined;
  readonly first: number;
  readonly count: number;
}

/** All the shots of a stretch, or some of the shots of one point, in so many chunks. */
export interface Piece extends Stretch {
  readonly from: number;
  readonly to: number;
  readonly chunks: number;
  /** Its estimated time on one team, and the share of a job that it takes. */
  readonly seconds: number;
  readonly share: number;
}

/** `device` takes one job. `devices` of them are to be kept busy, by `points` in all. */
export interface Cutting {
  readonly device: Hardware;
  readonly devices: number;
  readonly points: number;
  /** The estimated time of the whole batch on one team. */
  readonly seconds: number;
}

/** `isWanted` is asked as late as possible, since earlier jobs may have done a piece's work. */
export function* jobsOf(
  stretches: Iterable<Stretch>,
  cutting: Cutting,
  isWanted: (piece: Piece) => boolean,
): Generator<Piece[]> {
  let [job, share]: [Piece[], number] = [[], 0];
  for (const stretch of stretches) {
    for (const piece of piecesOf(stretch, cutting)) {
      if (job.length > 0 && (share + piece.share > 1.01 || job.length === MAX_PIECES)) {
        yield job;
        [job, share] = [[], 0];
      }
      if (!isWanted(piece)) continue;
      job.push(piece);
      share += piece.share;
    }
  }
  if (job.length > 0) yield job;
}

function* piecesOf(
  stretch: Stretch,
  { device, devices, points, seconds: total }: Cutting,
): Generator<Piece> {
  const { workload, first, count } = stretch;
  const { shots, histories, bytes, tally } = workload;
  const [width, seconds] = [widthOf(workload, device), pointSeconds(workload, device)];
  const history = historySeconds(workload, device);
  // Every team of a device is to have a history, and every device a job.
  const budget = Math.min(width * Math.max(JOB_SECONDS, history), total / devices);
  const size = bytes.point + shots * bytes.shot;
  const isFew = points < CHUNKS_PER_TEAM * width * devices && width * devices > 1;
  const isLong =
    seconds > CHUNKS_PER_TEAM * Math.max(JOB_SECONDS, history) || size > JOB_BYTES.most;
  if (histories.most === 1 || !(isFew || isLong)) {
    const fitting = Math.max(
      Math.floor(JOB_BYTES.usual / size),
      Math.min(width, Math.floor(JOB_BYTES.most / size)),
      1,
    );
    const timely = Math.ceil(
      Math.min(width * Math.ceil(JOB_SECONDS / seconds), total / devices / seconds),
    );
    const most = Math.min(fitting, timely);
    const parts = count <= most ? 1 : Math.min(count, devices * Math.ceil(count / most / devices));
    for (let part = 0; part < parts; part++) {
      const [from, to] = [part, part + 1].map((at) => Math.floor((count * at) / parts));
      const share = parts > 1 ? 1 : count / most;
      yield {
        ...stretch,
        first: first + from,
        count: to - from,
        from: 0,
        to: shots,
        chunks: 1,
        seconds: (to - from) * seconds,
        share,
      };
    }
    return;
  }

  // Under noise alone, the shots without an error come first, and have one history.
  const clean = tally.decisions > 0 ? 0 : shots * tally.cleanShare;
  const start =
    clean < SAMPLE_LOT ? Math.max(Math.floor(clean - 6 * Math.sqrt(shots - clean)), 0) : 0;
  const share = Math.max(seconds / budget, size / JOB_BYTES.most);
  const parts = Math.min(Math.ceil(share - 0.01), shots - start, Math.ceil(histories.most)) || 1;
  const wanted =
    width === 1 ? 1 : CHUNKS_PER_TEAM * width * Math.max(Math.min(share, 1), devices / points);
  const chunks = Math.ceil(Math.min(wanted, CHUNKS_PER_TEAM * width, histories.most / parts));
  for (let point = first; point < first + count; point++) {
    const own = { ...stretch, first: point, count: 1 };
    if (start > 0) yield { ...own, from: 0, to: start, chunks: 1, seconds: 0, share: 0 };
    for (let part = 0; part < parts; part++) {
      const [from, to] = [part, part + 1].map(
        (at) => start + Math.floor(((shots - start) * at) / parts),
      );
      if (to > from)
        yield {
          ...own,
          from,
          to,
          chunks: Math.min(chunks, to - from),
          seconds: seconds / parts,
          share: share / parts,
        };
    }
  }
}
