// Removes pairs of equal CX gates with only phases between them, by moving the phases onto parities.
// From the inside out, that turns a CX ladder round a Z rotation into one waiting term, and
// the heart of a compiled Toffoli gate into a few.

import { and, lowest, withoutLowest, xor, type Mask } from '../bits.js';
import { OperationKind, diagonal, isControlledNot, type Operation } from '../operation.js';

/** How far back a CX looks for its twin, which keeps the time linear. */
const MAX_PHASES_BETWEEN = 16;
const MAX_NOTS_BETWEEN = 4;

export function cancelControlledNots(input: readonly Operation[], wires: number): Operation[] {
  const output: (Operation | undefined)[] = [];
  // For each wire, the places in the output of what moves it, and of what reads it.
  const movers = Array.from({ length: wires }, (): number[] => []);
  const readers = Array.from({ length: wires }, (): number[] => []);

  const note = (lists: number[][], touched: Mask, place: number): void => {
    for (let rest = touched; rest !== 0; rest = withoutLowest(rest))
      lists[lowest(rest)].push(place);
  };

  /** Its place among the target's movers. NOTs of one target commute, so it may lie behind some. */
  const findTwin = (op: Operation): number => {
    const places = movers[op.targets[0]];
    for (
      let at = places.length - 1;
      at >= Math.max(0, places.length - MAX_NOTS_BETWEEN - 1);
      at--
    ) {
      const mover = output[places[at]]!;
      if (mover.kind !== OperationKind.Not) break;
      if (mover.reads === op.reads) return at;
    }
    return -1;
  };

  const cancels = (op: Operation): boolean => {
    const target = op.targets[0];
    const twinAt = findTwin(op);
    if (twinAt < 0) return false;
    const twinPlace = movers[target][twinAt];
    const control = lowest(op.reads);
    if ((movers[control].at(-1) ?? -1) > twinPlace) return false;

    const between = placesAfter(readers[target], twinPlace);
    if (between.length > MAX_PHASES_BETWEEN) return false;
    if (
      between.some(
        (place) => (output[place]?.kind ?? OperationKind.Diagonal) !== OperationKind.Diagonal,
      )
    ) {
      return false;
    }
    for (const place of between) {
      const phases = output[place];
      if (phases === undefined) continue;
      output[place] = conjugate(phases, op);
      insertSorted(readers[control], place);
    }
    output[twinPlace] = undefined;
    movers[target].splice(twinAt, 1);
    return true;
  };

  for (const op of input) {
    if (isControlledNot(op) && cancels(op)) continue;
    note(movers, op.moves, output.length);
    note(readers, op.reads, output.length);
    output.push(op);
  }
  return output.filter((op) => op !== undefined);
}

function conjugate(phases: Operation, controlledNot: Operation): Operation {
  return diagonal(
    phases.terms.map(({ wires, turns }) => ({
      wires: and(wires, controlledNot.moves) === 0 ? wires : xor(wires, controlledNot.reads),
      turns,
    })),
  );
}

/** The places after `place`, or just enough of them to show that there are too many. */
function placesAfter(sorted: readonly number[], place: number): number[] {
  let start = sorted.length;
  const earliest = Math.max(0, sorted.length - MAX_PHASES_BETWEEN - 1);
  while (start > earliest && sorted[start - 1] > place) start--;
  return sorted.slice(start);
}

function insertSorted(sorted: number[], place: number): void {
  let at = sorted.length;
  while (at > 0 && sorted[at - 1] > place) at--;
  if (at === 0 || sorted[at - 1] !== place) sorted.splice(at, 0, place);
}
