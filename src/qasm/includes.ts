import { QsimError } from '../errors.js';
import {
  describeFileError,
  dirname,
  isAbsolute,
  join,
  readFileSync,
  realpathSync,
  statSync,
} from '../platform/index.js';
import { plural } from '../wording.js';
import { MAX_PROGRAM_BYTES, decodeProgram } from './decode.js';
import { INCLUDES } from './gates/library.js';
import { MAX_INCLUDES, MAX_INCLUDE_DEPTH } from './limits.js';
import type { Source, Sources } from './source.js';
import type { Include } from './syntax/tree.js';

/** Opens the files that a program includes, each relative to the file that names it. */
export class Includes {
  private readonly sources: Sources;
  private readonly mainFile: string | undefined;
  /** The real paths of the files that are being read, outermost first. */
  private readonly open: string[] = [];
  private readonly paths: string[];

  /** A program that has no file of its own may open none. Those opened are added to `paths`. */
  constructor(sources: Sources, mainFile: string | undefined, paths: string[]) {
    this.sources = sources;
    this.mainFile = mainFile;
    this.paths = paths;
  }

  /** Hands the text of an included file to `read`. */
  within(include: Include, read: (source: Source) => void): void {
    const { offset, path } = include;
    if (this.mainFile === undefined) {
      const cause = 'parseQasm opens files only in Node, and only when it has the option file';
      throw this.cannotRead(include, cause, 'paste its text in');
    }
    const includer = this.sources.site(offset).source.file;
    const file = isAbsolute(path) ? path : join(dirname(includer), path);
    const text = this.load(include, file);
    const realPath = realPathOf(file);
    if (this.open.includes(realPath) || realPath === realPathOf(this.mainFile)) {
      throw this.sources.error(
        offset,
        `"${path}" is already being read, so the includes form a cycle; remove one of them`,
      );
    }
    if (this.open.length === MAX_INCLUDE_DEPTH) {
      const limit = plural(MAX_INCLUDE_DEPTH, 'level');
      throw this.sources.limitError(offset, `includes nest too deeply; the limit is ${limit}`);
    }
    if (this.paths.push(file) > MAX_INCLUDES) {
      const limit = plural(MAX_INCLUDES, 'file');
      throw this.sources.limitError(offset, `there are too many includes; the limit is ${limit}`);
    }
    this.open.push(realPath);
    read(this.sources.add(file, text));
    this.open.pop();
  }

  private load(include: Include, file: string): string {
    try {
      const status = statSync(file);
      if (!status.isFile()) throw this.cannotRead(include, `${file} is not a plain file`);
      if (this.sources.length + status.size > MAX_PROGRAM_BYTES) {
        throw this.sources.limitError(
          include.offset,
          `the program and its includes are too long; the limit is ${MAX_PROGRAM_BYTES / 2 ** 20} MiB`,
        );
      }
      return decodeProgram(readFileSync(file), file);
    } catch (error) {
      if (error instanceof QsimError) throw error;
      throw this.cannotRead(include, `${describeFileError(error)} (${file})`);
    }
  }

  private cannotRead(
    { offset, path }: Include,
    cause: string,
    remedy = 'put it beside the program',
  ): Error {
    const builtIn = [...INCLUDES.keys()].join(', ');
    return this.sources.error(
      offset,
      `cannot include "${path}": ${cause}; ${remedy}, or use one of ${builtIn}`,
    );
  }
}

function realPathOf(file: string): string {
  try {
    return realpathSync(file);
  } catch {
    // The program's own name need not be that of a file.
    return file;
  }
}
