// All that the command writes to stderr: lines that stay, and one status line that is rewritten.

const STYLES = { red: 31, green: 32, yellow: 33, cyan: 36 };
const ERASE_LINE = '\r\x1b[K';

let hasStatus = false;

/** Whether stderr is a terminal that can rewrite a line. */
export function showsStatus(): boolean {
  return process.stderr.isTTY && process.env.TERM !== 'dumb';
}

/** Colours text for stderr, unless that is no terminal or NO_COLOR is set. */
export function paint(colour: keyof typeof STYLES, text: string): string {
  return showsStatus() && !process.env.NO_COLOR ? `\x1b[${STYLES[colour]}m${text}\x1b[39m` : text;
}

/** The columns that a status may take without wrapping. */
export function statusWidth(): number {
  return (process.stderr.columns || 80) - 1;
}

export function setStatus(line: string): void {
  if (!showsStatus()) return;
  hasStatus = true;
  process.stderr.write(ERASE_LINE + line);
}

export function clearStatus(): void {
  if (hasStatus) process.stderr.write(ERASE_LINE);
  hasStatus = false;
}

/** Writes an error, warning or note, with that word in colour. */
export function tell(message: string): void {
  clearStatus();
  const coloured = message.replace(/\b(error|warning|note):/, (label, word) =>
    paint(word === 'error' ? 'red' : word === 'warning' ? 'yellow' : 'cyan', label),
  );
  process.stderr.write(`${coloured}\n`);
}
