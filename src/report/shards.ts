// Where the shards were: a strip of the whole state, and a row for each run of shards in one place.

import { markup, type Content } from '../draw/markup.js';
import { isHostShard, type ShardInfo } from '../placement/types.js';
import { formatBytes, plural } from '../wording.js';
import { axis, folded, hue, note, part, swatch, table, type Heading } from './parts.js';

/** Further rows are folded away. */
const MAX_OPEN_ROWS = 16;
/** The strip has a gap between its pieces up to this many. */
const MAX_SEPARATE_PIECES = 128;

const HEADINGS: Heading[] = [
  ['Shards', 'name'],
  ['Device', 'name'],
  ['Rank', 'number'],
  ['Each', 'number'],
  ['Together', 'number'],
];

/** Shards that follow one another on one device of one rank. */
interface Run extends ShardInfo {
  count: number;
  readonly colour: string;
}

export function showShards(shards: readonly ShardInfo[]): Content {
  const runs = runsOf(shards);
  const rows = runs.map((run) => [
    markup`${swatch(run.colour)}${rangeOf(run)}`,
    placeOf(run),
    String(run.rank),
    formatBytes(run.bytes),
    formatBytes(run.bytes * run.count),
  ]);
  const later = rows.slice(MAX_OPEN_ROWS);
  return [
    note(`The state was held in ${describePlaces(shards)}.`),
    showStrip(runs, shards.length),
    table('Shards by device', HEADINGS, rows.slice(0, MAX_OPEN_ROWS)),
    later.length > 0 &&
      folded(plural(later.length, 'more row'), table('More shards by device', HEADINGS, later)),
  ];
}

/** `4 shards on 2 GPUs`, with the ranks if there are several. */
export function describePlaces(shards: readonly ShardInfo[]): string {
  const ranks = new Set(shards.map(({ rank }) => rank)).size;
  const devices = new Set(shards.map(({ device }) => device));
  // Each rank numbers its GPUs for itself, so how many there are in all is not known.
  const gpus = ranks > 1 ? 'the GPUs' : plural(devices.size, 'GPU');
  const place = devices.has('cpu') ? `the CPU${ranks > 1 ? 's' : ''}` : gpus;
  return `${plural(shards.length, 'shard')} on ${place}${ranks > 1 ? ` of ${plural(ranks, 'rank')}` : ''}`;
}

function runsOf(shards: readonly ShardInfo[]): Run[] {
  const runs: Run[] = [];
  const colours = new Map<string, string>();
  for (const shard of shards) {
    const { rank, bytes } = shard;
    const place = `${rank} ${placeOf(shard)}`;
    if (!colours.has(place)) colours.set(place, hue(colours.size));
    const last = runs.at(-1);
    if (last?.rank === rank && placeOf(last) === placeOf(shard) && last.bytes === bytes)
      last.count++;
    else runs.push({ ...shard, count: 1, colour: colours.get(place)! });
  }
  return runs;
}

function placeOf(shard: ShardInfo): string {
  return isHostShard(shard) ? `host memory, for ${shard.device}` : shard.device;
}

function rangeOf({ index, count }: Run): string {
  return count === 1 ? `${index}` : `${index} to ${index + count - 1}`;
}

function showStrip(runs: readonly Run[], shards: number): Content {
  const pieces =
    shards > MAX_SEPARATE_PIECES
      ? runs
      : runs.flatMap((run) =>
          Array.from({ length: run.count }, (_, at) => ({
            ...run,
            index: run.index + at,
            count: 1,
          })),
        );
  const isFine = pieces.length > MAX_SEPARATE_PIECES;
  const gap = isFine ? 0 : Math.min(0.004, 0.2 / pieces.length);
  const boxes = pieces.map((piece) => {
    const { index, count, colour, rank } = piece;
    const title =
      !isFine && markup`<title>${rangeOf(piece)}: ${placeOf(piece)} of rank ${rank}</title>`;
    return markup`<rect class="${colour}" x="${part(index / shards + gap / 2)}" width="${part(count / shards - gap)}" height="100%"${!isFine && markup` rx="3"`}>${title}</rect>`;
  });
  return markup`<figure><svg class="strip" role="img" aria-label="The shards in order, coloured as in the table">${boxes}</svg>${shards > 1 && axis(['shard 0', '', `shard ${shards - 1}`])}</figure>\n`;
}
