// Reads a text picture back as a person would, from its characters alone.

/** Symbols that a line joins. */
export interface Seen {
  /** `q[0]:● q[2]:⊕`, from the top. The classical wire has no name. */
  readonly text: string;
  readonly wires: readonly string[];
  /** Larger is further right, or on a later row. */
  readonly place: number;
}

const SYMBOL = /┤[^├]*├|╡[^╞]*╞|[●○⊕╳◇┆]/g;

export function readPicture(picture: string): { seen: Seen[]; wires: string[]; notes: string } {
  const [drawing, notes = ''] = picture.split(/\n\n(?=Global\sphase|Not\sshown)/);
  const seen: Seen[] = [];
  let wires: string[] = [];
  drawing.split('\n\n\n').forEach((paragraph, row) => {
    const lines = paragraph.split('\n');
    const wireLines = lines.filter((_, at) => at % 2 === 0);
    wires = wireLines.map((line) => /^ *(.*?) ?[─┄═«]/.exec(line)![1]);
    const groups = new Map<string, { x: number; marks: [string, string][] }>();
    wireLines.forEach((line, wire) => {
      for (const { 0: symbol, index } of line.matchAll(SYMBOL)) {
        const x = index + Math.floor((symbol.length - 1) / 2);
        let top = wire;
        while (top > 0 && (lines[2 * top - 1][x] ?? ' ') !== ' ') top--;
        const group = groups.get(`${x} ${top}`) ?? { x, marks: [] };
        group.marks.push([wires[wire], symbol.replace(/^[┤╡]|[├╞]$/g, '')]);
        groups.set(`${x} ${top}`, group);
      }
    });
    for (const { x, marks } of groups.values()) {
      const text = marks.map((mark) => mark.join(':')).join(' ');
      seen.push({ text, wires: marks.map(([name]) => name), place: row * 1e7 + x });
    }
  });
  return {
    seen: seen.sort((a, b) => a.place - b.place),
    wires,
    notes: notes.replaceAll('\n', ' '),
  };
}
