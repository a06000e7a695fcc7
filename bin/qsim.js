#!/usr/bin/env node
// The `qsim` command. It is JavaScript so that it is there even if npm ran no script to make dist/.

// Node has had this since 20.16. An earlier one would fail with no word of the cause.
if (!process.getBuiltinModule) {
  console.error(`error: qsim needs Node 20.19 or later, and this is ${process.version}.`);
  process.exit(4);
}

const main = new URL('../dist/cli/main.js', import.meta.url);
try {
  await import(main.href);
} catch (error) {
  if ((await import('node:fs')).existsSync(main)) throw error;
  const { compileOrExplain } = await import('../scripts/uncompiled.js');
  if (compileOrExplain(process.argv.slice(2))) await import(`${main.href}?compiled`);
}
