import { posix } from 'node:path';

/** The text of a system file, or `undefined` if it cannot be read. */
export type ReadFile = (path: string) => string | undefined;

interface ControlGroup {
  readonly version: 1 | 2;
  readonly directory: string;
}

const MEMORY_FILES = {
  1: { limits: ['memory.limit_in_bytes'], usage: 'memory.usage_in_bytes', statPrefix: 'total_' },
  2: { limits: ['memory.max', 'memory.high'], usage: 'memory.current', statPrefix: '' },
};

/**
 * The bytes that this process can still take before it meets the limit of its control group or of
 * one above it; `Infinity` if there is none. Page cache counts as free, as the kernel reclaims it.
 */
export function cgroupFreeBytes(read: ReadFile): number {
  const free = groupsOf('memory', read).map(({ version, directory }) => {
    const files = MEMORY_FILES[version];
    const statistics = read(`${directory}/memory.stat`) ?? '';
    const field = (name: string) => new RegExp(`^${name} (\\d+)$`, 'm').exec(statistics)?.[1];
    // Past `memory.high` a process all but stops. Version 1 tells of the groups that cannot be seen.
    const limit = Math.min(
      ...[
        ...files.limits.map((name) => read(`${directory}/${name}`)),
        field('hierarchical_memory_limit'),
      ]
        .map((text) => parseFloat(text ?? ''))
        .filter((bytes) => !Number.isNaN(bytes)),
    );
    const usage = Number(read(`${directory}/${files.usage}`) ?? 0);
    const statistic = (name: string) => Number(field(files.statPrefix + name) ?? 0);
    const held = Math.max(usage - statistic('active_file') - statistic('inactive_file'), 0);
    return Math.max(limit - held, 0);
  });
  return Math.min(...free);
}

/** The cores' worth of time that the control groups allow; `Infinity` if they set no quota. */
export function cgroupCores(read: ReadFile): number {
  const cores = groupsOf('cpu', read).map(({ version, directory }) => {
    const fields =
      version === 2
        ? (read(`${directory}/cpu.max`) ?? '').split(' ')
        : [read(`${directory}/cpu.cfs_quota_us`), read(`${directory}/cpu.cfs_period_us`)];
    const share = Number(fields[0]) / Number(fields[1]);
    return share > 0 ? share : Infinity;
  });
  return Math.min(...cores);
}

/** This process's groups for a controller, and all the visible groups above them. */
function groupsOf(controller: string, read: ReadFile): ControlGroup[] {
  const memberships = [...(read('/proc/self/cgroup') ?? '').matchAll(/^\d+:([^:\n]*):(.*)$/gm)];
  const mounts = (read('/proc/self/mountinfo') ?? '').matchAll(
    /^\S+ \S+ \S+ (\S+) (\S+) .* - (cgroup2?) \S+ (\S+)$/gm,
  );
  const names = (list: string) => list.split(',').includes(controller);
  return [...mounts].flatMap(([, root, mountPoint, type, mountOptions]) => {
    const version = type === 'cgroup2' ? 2 : 1;
    if (version === 1 && !names(mountOptions)) return [];
    const path = memberships.find(([, list]) => (version === 2 ? list === '' : names(list)))?.[2];
    if (path === undefined) return [];
    // A container mounts only its own part of the hierarchy, which starts at `root`.
    const below = posix.relative(root, path).split('/');
    const steps = below[0] === '' || below[0] === '..' ? [] : below;
    return Array.from({ length: steps.length + 1 }, (_, depth) => ({
      version,
      directory: posix.join(mountPoint, ...steps.slice(0, depth)),
    }));
  });
}
