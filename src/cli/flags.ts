import { parseArgs } from 'node:util';
import { ArgumentError } from '../errors.js';

/** A command-line flag. Its name is its key in camel case: `gpuIds` is `--gpu-ids`. */
export interface Flag<Value> {
  readonly help: string;
  /** What the help shows after the name. A flag without one takes no value. */
  readonly placeholder?: string;
  readonly short?: string;
  /** `earlier` is the value so far of a flag that is given again. */
  parse(this: void, text: string, name: string, earlier?: Value): Value;
}

export type Flags = Readonly<Record<string, Flag<unknown>>>;
export type FlagValues<Table extends Flags> = {
  [Key in keyof Table]?: ReturnType<Table[Key]['parse']>;
};

export function switchFlag(help: string): Flag<true> {
  return { help, parse: () => true };
}

export function textFlag(placeholder: string, help: string): Flag<string> {
  return { help, placeholder, parse: (text) => text };
}

export function numberFlag(placeholder: string, help: string): Flag<number> {
  return { help, placeholder, parse: parseWholeNumber };
}

const BYTE_PREFIXES = 'KMGT';

/** A size with its unit, as in 20GiB or 1.5 GB, or a number of bytes. */
export function bytesFlag(help: string): Flag<number> {
  const parse = (text: string, name: string) => {
    const [, number, prefix = '', binary] =
      /^(\d{1,15}(?:\.\d+)?) ?(?:([KMGT])(i?)B|B)?$/i.exec(text) ?? [];
    const power = prefix ? BYTE_PREFIXES.indexOf(prefix.toUpperCase()) + 1 : 0;
    const bytes = Math.floor(Number(number) * (binary ? 1024 : 1000) ** power);
    // A small bare number is a size whose unit was forgotten.
    if (bytes === 0 || bytes >= 1024) return bytes;
    throw new ArgumentError(
      `${name} takes a size with its unit, such as 20GiB or 500MB, not '${text}'.`,
    );
  };
  return { help, placeholder: 'SIZE', parse };
}

export function choiceFlag<const Choice extends string>(
  choices: readonly Choice[],
  help: string,
): Flag<Choice> {
  const parse = (text: string, name: string) => {
    const choice = choices.find((candidate) => candidate === text);
    if (choice !== undefined) return choice;
    throw new ArgumentError(`${name} must be one of ${choices.join(', ')}, not '${text}'.`);
  };
  return { help, placeholder: choices.join('|'), parse };
}

/** A flag that takes values of `item`, separated by commas. */
export function listFlag<Value>(item: Flag<Value>): Flag<Value[]> {
  return {
    ...item,
    parse: (text, name) => text.split(',').map((part) => item.parse(part.trim(), name)),
  };
}

/** A flag that may be given many times, and keeps every value. */
export function repeatedFlag<Value>(item: Flag<Value>): Flag<Value[]> {
  return { ...item, parse: (text, name, earlier = []) => [...earlier, item.parse(text, name)] };
}

/** A whole number of any size, which as an index may have more bits than a number holds. */
export function bigintFlag(placeholder: string, help: string): Flag<bigint> {
  const parse = (text: string, name: string) =>
    BigInt(/^\d+$/.test(text) ? text : parseWholeNumber(text, name));
  return { help, placeholder, parse };
}

/** A flag that is given once for each NAME=VALUE. */
export function assignmentsFlag(help: string): Flag<Record<string, string>> {
  const parse = (text: string, name: string, earlier?: Record<string, string>) => {
    const equals = text.indexOf('=');
    const [key, value] = [text.slice(0, Math.max(equals, 0)).trim(), text.slice(equals + 1).trim()];
    if (key === '' || value === '') {
      throw new ArgumentError(`${name} takes NAME=VALUE, such as theta=pi/2, not '${text}'.`);
    }
    return { ...earlier, [key]: value };
  };
  return { help, placeholder: 'NAME=VALUE', parse };
}

export const HELP_FLAG: Flag<true> = { ...switchFlag('Show this help'), short: 'h' };

/** Reads `words` by the table. Of a flag that is given twice, the last value counts. */
export function parseFlags<Table extends Flags>(
  words: readonly string[],
  flags: Table,
): { values: FlagValues<Table>; operands: string[] } {
  const keysByName = new Map(Object.keys(flags).map((key) => [nameOf(key), key]));
  const options = Object.fromEntries(
    Object.entries(flags).map(([key, { placeholder, short }]) => [
      nameOf(key),
      { type: placeholder ? 'string' : 'boolean', ...(short && { short }) } as const,
    ]),
  );
  const { tokens, positionals } = parseArgs({
    args: [...words],
    options,
    strict: false,
    tokens: true,
  });

  const values: Record<string, unknown> = {};
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const { rawName, value } = token;
    const key = keysByName.get(token.name);
    if (key === undefined) {
      const known = [...keysByName.keys()].map((name) => `--${name}`).join(', ');
      throw new ArgumentError(`unknown flag ${rawName}.\n  The flags are ${known}.`);
    }
    const { placeholder, parse } = flags[key];
    if (placeholder && (value === undefined || value.startsWith('--'))) {
      throw new ArgumentError(`${rawName} needs a value: ${rawName} ${placeholder}`);
    }
    if (!placeholder && value !== undefined) throw new ArgumentError(`${rawName} takes no value.`);
    values[key] = parse(value ?? '', rawName, values[key]);
  }
  return { values: values as FlagValues<Table>, operands: positionals };
}

/** The help for a table of flags, one line each. */
export function describeFlags(flags: Flags): string {
  const rows = Object.entries(flags).map(([key, { short, placeholder, help }]) => ({
    usage: [short && `-${short},`, `--${nameOf(key)}`, placeholder].filter(Boolean).join(' '),
    help,
  }));
  const width = Math.max(...rows.map((row) => row.usage.length));
  return rows.map(({ usage, help }) => `  ${usage.padEnd(width)}  ${help}`).join('\n');
}

function nameOf(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

/** Reads decimal digits, also with an exponent as in `1e6`. */
function parseWholeNumber(text: string, name: string): number {
  if (!/^\d+(e\d+)?$/i.test(text)) {
    throw new ArgumentError(`${name} takes whole numbers, such as 4, not '${text}'.`);
  }
  const value = Number(text);
  if (!Number.isSafeInteger(value)) {
    throw new ArgumentError(`${name} ${text} is too large; it must be below 2^53.`);
  }
  return value;
}
