// The names in a written program.

/** The gates of stdgates.inc that are a base gate with one or two controls. */
export const CONTROLLED_GATES: ReadonlySet<string> = new Set(
  'cx cy cz ch cp crx cry crz cswap ccx'.split(' '),
);

/** OpenQASM 3's keywords, constants and functions, and the gates of stdgates.inc. */
const RESERVED = `
  OPENQASM include defcalgrammar def cal defcal gate extern box let break continue if else end
  return for while in switch case default nop pragma input output const readonly mutable qreg qubit
  creg bool bit int uint float angle complex array void duration stretch gphase inv pow ctrl negctrl
  durationof delay reset measure barrier true false opaque im dt ns us µs ms pi π tau τ euler ℇ
  arccos arcsin arctan ceiling cos exp floor log ln mod popcount rotl rotr sin sqrt tan real imag
  sizeof U CX p x y z h s sdg t tdg sx rx ry rz swap cu phase cphase id u1 u2 u3`;

/** Hands out identifiers, each once. */
export class Names {
  private readonly taken = new Set([...RESERVED.trim().split(/\s+/), ...CONTROLLED_GATES]);

  /** A name for each of `wishes`. Those that can stay as they are go first, so that they all do. */
  claimAll(wishes: readonly string[]): Map<string, string> {
    const canStay = (wish: string) => !this.taken.has(wish) && !wish.includes('[');
    const inOrder = [...wishes.filter(canStay), ...wishes.filter((wish) => !canStay(wish))];
    return new Map(inOrder.map((wish) => [wish, this.claim(wish)]));
  }

  /** `wish`, or something like it if that is taken or is no identifier. */
  claim(wish: string): string {
    const stem = wish.replace(/[^\p{L}\p{Nl}\p{Nd}\p{M}_]/gu, '_').replace(/^\d/, '_$&');
    let name = stem;
    for (let suffix = 1; this.taken.has(name); suffix++) name = `${stem}_${suffix}`;
    this.taken.add(name);
    return name;
  }
}
