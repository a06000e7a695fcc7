import type { Sources } from '../source.js';
import { KEYWORDS } from '../syntax/tokens.js';
import type { Name, Version } from '../syntax/tree.js';
import type { Definition } from './definition.js';
import { BRAKET, FALLBACKS, INCLUDES, PRIMITIVES, STANDARD, type Library } from './library.js';

/** What other languages and textbooks call the standard gates, in lower case. */
const SYNONYMS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    cnot: 'cx',
    ccnot: 'ccx',
    toffoli: 'ccx',
    fredkin: 'cswap',
    hadamard: 'h',
    not: 'x',
    i: 'id',
    sdag: 'sdg',
    tdag: 'tdg',
    phase: 'p',
    cphase: 'cp',
  }),
);

/** The gates that a program may call. Its own definitions hide included ones. */
export class GateTable {
  private readonly sources: Sources;
  private readonly version: Version;
  private readonly own = new Map<string, { definition: Definition; offset: number }>();
  private readonly included = new Set<Library>();
  private builtIn: Library;

  constructor(sources: Sources, version: Version) {
    this.sources = sources;
    this.version = version;
    this.builtIn = this.merge([BRAKET].filter(() => version === 3));
  }

  include(library: Library): void {
    if (this.included.has(library)) return;
    this.included.add(library);
    this.builtIn = this.merge([...this.included]);
  }

  add({ text, offset }: Name, definition: Definition): void {
    const earlier = this.own.get(text);
    if (earlier !== undefined || PRIMITIVES[this.version].has(text)) {
      const where = earlier ? this.sources.describeLine(earlier.offset, offset) : 'by OpenQASM';
      throw this.sources.error(
        offset,
        `gate ${text} is already defined ${where}; use another name`,
      );
    }
    this.own.set(text, { definition, offset });
  }

  /** Those that the program defines. */
  get ownNames(): string[] {
    return [...this.own.keys()];
  }

  find(name: string): Definition | undefined {
    return this.own.get(name)?.definition ?? this.builtIn.get(name);
  }

  /** What to do about a name that `find` does not know. */
  remedyFor(name: string): string {
    const lowerCase = name.toLowerCase();
    const guesses = [SYNONYMS.get(lowerCase) ?? lowerCase, lowerCase];
    const include = (gate: string) => {
      const [path] = [...INCLUDES].find(([, library]) => library.has(gate)) ?? [];
      return path && `add 'include "${path}";' before it`;
    };
    const known = guesses.find((guess) => this.find(guess) ?? KEYWORDS[this.version].has(guess));
    if (known) return `did you mean ${known}?`;
    if (KEYWORDS[3].has(name)) return "that word needs 'OPENQASM 3;' as the version";
    const includable = [name, ...guesses].find(include);
    if (includable === undefined) return 'define it before it is used';
    return `${includable === name ? '' : `write ${includable}, and `}${include(includable)}`;
  }

  /** The version's own gates come last, because `u2` and `u3` have its phases in any library. */
  private merge(libraries: readonly Library[]): Library {
    const own = this.version === 3 ? [STANDARD, PRIMITIVES[3]] : [PRIMITIVES[2]];
    return new Map(
      [FALLBACKS[this.version], ...libraries, ...own].flatMap((library) => [...library]),
    );
  }
}
