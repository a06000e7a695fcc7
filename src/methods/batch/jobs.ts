// Cuts a batch into jobs of bounded time and memory. The cuts follow from the estimates alone, so a
// call adds up its shots in the same order each time, and all ranks make the same jobs.

import { historySeconds, pointSeconds, widthOf, type Hardware } from './estimates.js';
import type { Program } from './programs.js';
import { SAMPLE_LOT, type Workload } from './workload.js';

export const JOB_SECONDS = 0.05;
/** A job's inputs and results stay in a cache, unless the teams need more to be busy. */
const JOB_BYTES = { usual: 2 ** 22, most: 2 ** 26 };
const MAX_PIECES = 1024;
/** The shots of so few points are cut up point by point. */
const FEW_POINTS = 16;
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

function piecesOf(stretch: Stretch, cutting: Cutting): Iterable<Piece> {
  const { workload } = stretch;
  const { device, devices, points } = cutting;
  const { shots, histories, bytes } = workload;
  const size = {
    width: widthOf(workload, device),
    seconds: pointSeconds(workload, device),
    bytes: bytes.point + shots * bytes.shot,
    turn: Math.max(JOB_SECONDS, historySeconds(workload, device)),
  };
  const areFew = points <= FEW_POINTS && size.width * devices > 1;
  const isLong = size.seconds > CHUNKS_PER_TEAM * size.turn || size.bytes > JOB_BYTES.most;
  return (histories.most > 1 && (areFew || isLong) ? rangesOfShots : rangesOfPoints)(
    stretch,
    size,
    cutting,
  );
}

interface PointSize {
  /** How many teams a device has for it. */
  readonly width: number;
  readonly seconds: number;
  readonly bytes: number;
  /** The seconds that a job is to keep a team busy for. */
  readonly turn: number;
}

function* rangesOfPoints(
  { workload, program, first, count }: Stretch,
  { width, seconds, bytes }: PointSize,
  { devices, points, seconds: total }: Cutting,
): Generator<Piece> {
  const wanted = width === 1 ? 1 : (CHUNKS_PER_TEAM * width * devices) / points;
  const chunks = Math.ceil(Math.min(wanted, workload.histories.most));
  const fitting = Math.max(JOB_BYTES.usual / bytes, Math.min(width, JOB_BYTES.most / bytes), 1);
  // Every team of a device is to have as many chunks as the others, and every device a job.
  const timely = (width * Math.ceil((JOB_SECONDS * chunks) / seconds)) / chunks;
  const most = Math.ceil(Math.min(fitting, timely, total / devices / seconds));
  const parts = count <= most ? 1 : Math.min(count, devices * Math.ceil(count / most / devices));
  const share = parts > 1 ? 1 : count / most;
  for (let part = 0, done = 0; part < parts; part++) {
    const own = Math.floor((count * (part + 1)) / parts) - done;
    yield {
      workload,
      program,
      first: first + done,
      count: own,
      from: 0,
      to: workload.shots,
      chunks,
      seconds: own * seconds,
      share,
    };
    done += own;
  }
}

function* rangesOfShots(
  { workload, program, first, count }: Stretch,
  { width, seconds, bytes, turn }: PointSize,
  { devices, points, seconds: total }: Cutting,
): Generator<Piece> {
  const { shots, histories, tally } = workload;
  // Under noise alone, the shots without an error come first, and have one history.
  const clean = tally.decisions > 0 ? 0 : shots * tally.cleanShare;
  const start =
    clean < SAMPLE_LOT ? Math.max(Math.floor(clean - 6 * Math.sqrt(shots - clean)), 0) : 0;
  const share = Math.max(seconds / Math.min(width * turn, total / devices), bytes / JOB_BYTES.most);
  const parts = Math.min(Math.ceil(share - 0.01), shots - start, Math.ceil(histories.most)) || 1;
  const wanted =
    width === 1 ? 1 : CHUNKS_PER_TEAM * width * Math.min(Math.max(share, devices / points), 1);
  const chunks = Math.ceil(Math.min(wanted, histories.most / parts));
  for (let point = first; point < first + count; point++) {
    const piece = (from: number, to: number, chunks: number, part: number): Piece => {
      return {
        workload,
        program,
        first: point,
        count: 1,
        from,
        to,
        chunks,
        seconds: part * seconds,
        share: part * share,
      };
    };
    if (start > 0) yield piece(0, start, 1, 0);
    for (let part = 1, from = start; part <= parts; part++) {
      const to = start + Math.floor(((shots - start) * part) / parts);
      if (to > from) yield piece(from, to, Math.min(chunks, to - from), 1 / parts);
      from = to;
    }
  }
}
