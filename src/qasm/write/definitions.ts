// The base gates that stdgates.inc lacks, in terms of those that it has. None uses U or u3, on whose
// global phase readers disagree, and none uses another of these definitions.

/** By name: what follows the name in a definition. */
export const DEFINITIONS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    sxdg: 'a { h a; sdg a; h a; }',
    r: '(p0, p1) a { rz(-p1) a; rx(p0) a; rz(p1) a; }',
    u: '(p0, p1, p2) a { p(p2) a; ry(p0) a; p(p1) a; }',
    iswap: 'a, b { s a; s b; cz a, b; swap a, b; }',
    dcx: 'a, b { cx a, b; cx b, a; }',
    ecr: 'a, b { s a; sx b; cx a, b; x a; gphase(-pi/4); }',
    rxx: '(p0) a, b { cx a, b; rx(p0) a; cx a, b; }',
    ryy: '(p0) a, b { sdg a; sdg b; cx a, b; rx(p0) a; cx a, b; s a; s b; }',
    rzz: '(p0) a, b { cx a, b; rz(p0) b; cx a, b; }',
    rzx: '(p0) a, b { cz a, b; rx(p0) b; cz a, b; }',
    xx_plus_yy: '(p0, p1) a, b { cx b, a; rz(-p1) b; crx(p0) a, b; rz(p1) b; cx b, a; }',
    xx_minus_yy: '(p0, p1) a, b { cx b, a; x a; rz(-p1) b; crx(p0) a, b; rz(p1) b; x a; cx b, a; }',
  }),
);
