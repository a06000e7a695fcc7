export function notify(notices: readonly string[]): void {
  for (const notice of notices) process.stderr.write(`note: ${notice}\n`);
}

/** For the reader's warnings, which come with their place. */
export function onWarning(warning: string): void {
  process.stderr.write(`${warning}\n`);
}
