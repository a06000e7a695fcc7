// The report's style sheet. The page's policy allows this text alone, by its hash.

export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f4f5f8; --card: #fff; --ink: #1c2230; --soft: #566074; --line: #dfe3ea; --track: #f0f2f6;
  --hue0: #3563dc; --hue1: #d9730d; --hue2: #12957a; --hue3: #8a56dc;
  --hue4: #d0437c; --hue5: #1791bd; --hue6: #8a8f14; --hue7: #6f7a90;
  --mono: ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace;
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 1060px; margin: 0 auto; padding: 32px 20px 48px; }
h1 { margin: 0; font-size: 28px; line-height: 1.25; }
h2 { margin: 0 0 8px; font-size: 18px; }
h3 { margin: 16px 0 4px; font-size: 15px; }
h1, h3, p, dd, li, summary, figcaption { overflow-wrap: anywhere; }
code, .code { font: 13px/1.5 var(--mono); }
section, .facts div { background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
section { margin-top: 16px; padding: 20px 24px; }
summary { padding: 8px 0; cursor: pointer; }
details { border-top: 1px solid var(--line); }
details[open] { padding-bottom: 12px; }
figure { margin: 16px 0; }
svg { display: block; }
.note, figcaption, dt, th, .axis, small { color: var(--soft); font-size: 13px; font-weight: 400; }
.note { margin: 8px 0; }
.note:last-child { margin-bottom: 0; }

.facts { display: grid; grid-template-columns: repeat(auto-fit, minmax(136px, 1fr)); gap: 12px; margin: 20px 0 0; }
.facts div { padding: 12px 16px; }
.facts dd { margin: 0; font-size: 22px; font-weight: 600; line-height: 1.35; }
.facts small { display: block; }

.scrolling { overflow: auto; }
.scrolling::-webkit-scrollbar { width: 10px; height: 10px; }
.scrolling::-webkit-scrollbar-thumb { background: var(--hue7); border: 2px solid var(--card); border-radius: 5px; }
.scrolling::-webkit-scrollbar-corner { background: none; }
.scrolling:has(> svg) { max-height: 900px; border: 1px solid var(--line); border-radius: 6px; }
table:has(.chart) { width: 100%; }
table { min-width: 50%; font-size: 14px; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 10px; text-align: left; white-space: nowrap; }
tr > :first-child { padding-left: 0; }
tr > :last-child { padding-right: 0; }
thead tr { border-bottom: 1px solid var(--line); }
tbody tr:hover { background: var(--track); }
th.code { font-family: inherit; }
.number { text-align: right; }
.chart { width: 100%; min-width: 72px; }
.bar { width: 100%; height: 16px; overflow: visible; }
.swatch { display: inline-block; width: 10px; height: 10px; margin-right: 8px; border-radius: 2px; background: currentColor; }
.legend { display: flex; flex-wrap: wrap; gap: 4px 20px; margin: 0 0 12px; padding: 0; list-style: none; }
${[0, 1, 2, 3, 4, 5, 6, 7].map((at) => `.hue${at} { color: var(--hue${at}); fill: currentColor; }`).join('\n')}

.plot, .lanes { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 6px 12px; }
.plot { margin-top: 16px; }
.plot > svg { width: 100%; height: 200px; }
.plot svg { overflow: visible; }
.rule { stroke: var(--line); }
polyline { fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round; vector-effect: non-scaling-stroke; }
.axis { display: flex; font-variant-numeric: tabular-nums; }
.across { grid-column: 2; gap: 8px; }
.across span { flex: 1; min-width: 0; overflow-wrap: anywhere; text-align: center; }
.across :first-child { text-align: left; }
.across :last-child { text-align: right; }
.down { flex-direction: column; justify-content: space-between; margin: -10px 0; text-align: right; }
.lanes { align-items: center; font-size: 13px; }
.lanes > svg { width: 100%; height: 28px; background: var(--track); border-radius: 4px; }
.strip { width: 100%; height: 32px; margin-bottom: 6px; }

@media (max-width: 600px) {
  main { padding: 20px 10px; }
  section { padding: 14px; }
  h1 { font-size: 22px; }
  table { width: 100%; }
  .chart { min-width: 44px; }
  th, td { padding: 4px 5px; font-size: 13px; }
  .axis { font-size: 11px; }
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #0f1218; --card: #181c25; --ink: #e6e9f0; --soft: #9ba5b8; --line: #2c3340; --track: #212734;
    --hue0: #6f97ff; --hue1: #f5a04a; --hue2: #3cc7a7; --hue3: #b58cf7;
    --hue4: #f27aa9; --hue5: #55c3ea; --hue6: #c2c750; --hue7: #9aa5bb;
  }
  .qsim-circuit { fill: var(--ink); }
  .qsim-circuit .paper { fill: var(--card); }
  .qsim-circuit .link { stroke: var(--hue0); }
  .qsim-circuit .dot { fill: var(--hue0); }
  .qsim-circuit .meter { stroke: var(--ink); }
  .qsim-circuit .condition { stroke: var(--hue1); }
  .qsim-circuit .block { fill: var(--hue1); }
  .qsim-circuit .gate { fill: #1f2d52; stroke: var(--hue0); }
  .qsim-circuit .rotation { fill: #322552; stroke: var(--hue3); }
  .qsim-circuit :is(.measure, .reset) { fill: #272e3c; stroke: var(--hue7); }
  .qsim-circuit .statement { fill: #3d2d14; stroke: var(--hue1); }
}
@media print {
  .scrolling:has(> svg) { max-height: none; }
  .qsim-circuit { max-width: 100%; height: auto; }
  .swatch { print-color-adjust: exact; }
}
`;
