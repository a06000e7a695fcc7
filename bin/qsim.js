#!/usr/bin/env node
// The `qsim` command. It is JavaScript so that it is there even if npm ran no script to make dist/.

const main = new URL('../dist/cli/main.js', import.meta.url);
try {
  await import(main.href);
} catch (error) {
  if ((await import('node:fs')).existsSync(main)) throw error;
  const { compileOrExplain } = await import('../scripts/uncompiled.js');
  if (compileOrExplain(process.argv.slice(2))) await import(`${main.href}?compiled`);
}
