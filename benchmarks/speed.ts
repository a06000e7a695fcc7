// `npm run bench`: measures the chosen sections, or shows saved results, and draws the chart.

import { drawChart } from './chart.js';
import { runBenchmark } from './command.js';
import {
  SECTIONS,
  describeReport,
  emptyReport,
  printSection,
  readReport,
  writeOutput,
  type Report,
} from './report.js';
import { SECTION_NAMES } from './sections/section.js';
import { FLAGS, settingsOf, type Settings } from './settings.js';

/** Saves after every row, so that a run that is cut short keeps what it has measured. */
async function measureReport(settings: Settings, jsonPath: string | undefined): Promise<Report> {
  const report = await emptyReport(settings);
  // Under an MPI launcher, the first rank speaks for all.
  const speaks = !settings.placement.ranks?.job.rank;
  const save = async () => {
    if (jsonPath !== undefined && speaks)
      await writeOutput(jsonPath, JSON.stringify(report, null, 2));
  };
  await save();
  if (speaks) console.log(describeReport(report));
  for (const name of settings.sections) {
    const rows: unknown[] = (report.sections[name] = []);
    for await (const row of SECTIONS[name].measure(settings)) {
      rows.push(row);
      await save();
    }
    if (speaks) printSection(report, name);
  }
  return report;
}

async function showReports(paths: readonly string[]): Promise<Report[]> {
  const reports = await Promise.all(paths.map(readReport));
  for (const [position, report] of reports.entries()) {
    console.log(`${position > 0 ? '\n' : ''}${describeReport(report)}`);
    for (const name of SECTION_NAMES) printSection(report, name);
  }
  return reports;
}

await runBenchmark(FLAGS, async (flags) => {
  const { from, json, chart, basis } = flags;
  const reports = from
    ? await showReports(from)
    : [await measureReport(await settingsOf(flags), json)];
  if (chart !== undefined) await writeOutput(chart, await drawChart(reports, basis));
});
