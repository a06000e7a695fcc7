import type { MonitorOptions, Progress } from '../control/monitor.js';
import { clearStatus, paint, setStatus, showsStatus, statusWidth } from './terminal.js';

/** A shorter run shows nothing. */
const DELAY_MS = 500;
const REDRAW_MS = 100;
const WIDEST_BAR = 40;
const NARROWEST_BAR = 5;

/** Runs `work` with a bar on stderr, if that is a terminal. The bar is gone afterwards. */
export async function withProgressBar<Result>(
  work: (onProgress: MonitorOptions['onProgress']) => Promise<Result>,
): Promise<Result> {
  if (!showsStatus()) return work(undefined);
  const startedAt = performance.now();
  let latest: Omit<Progress, 'elapsedMs'> = { fraction: 0 };
  let toldAt = startedAt;
  const timer = setInterval(() => {
    const now = performance.now();
    if (now - startedAt < DELAY_MS) return;
    // One pass may take many seconds, and the time left runs down meanwhile.
    const remainingMs = latest.remainingMs && latest.remainingMs - (now - toldAt);
    const progress = { fraction: latest.fraction, elapsedMs: now - startedAt, remainingMs };
    setStatus(formatProgress(progress, statusWidth()));
  }, REDRAW_MS);
  try {
    return await work((progress) => {
      [latest, toldAt] = [progress, performance.now()];
    });
  } finally {
    clearInterval(timer);
    clearStatus();
  }
}

/** A line of at most `width` columns. */
export function formatProgress(
  { fraction, elapsedMs, remainingMs }: Progress,
  width: number,
): string {
  const percent = `${Math.floor(100 * fraction)}%`.padStart(4);
  const left =
    remainingMs === undefined ? '' : `, about ${formatDuration(Math.max(remainingMs, 1000))} left`;
  const text = `${percent}  ${formatDuration(elapsedMs)}${left}`;
  const cells = Math.min(width - text.length - 1, WIDEST_BAR);
  if (cells < NARROWEST_BAR) return text.slice(0, width);
  const filled = Math.floor(fraction * cells);
  return `${paint('green', '█'.repeat(filled))}${'░'.repeat(cells - filled)} ${text}`;
}

function formatDuration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds} s`;
  if (minutes < 60) return `${minutes} min ${seconds % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
