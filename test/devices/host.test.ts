import { availableParallelism, totalmem } from 'node:os';
import { describe, expect, it } from 'vitest';
import { cgroupCores } from '../../src/platform/cgroup.js';
import { surveyHost } from '../../src/platform/host.js';

const GIB = 2 ** 30;
const MACHINE = { '/proc/meminfo': `MemFree: 1024 kB\nMemAvailable:   ${64 * 2 ** 20} kB\n` };
const VERSION_2 = {
  ...MACHINE,
  '/proc/self/cgroup': '0::/jobs/mine\n',
  '/proc/self/mountinfo': '30 23 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n',
};
const VERSION_1 = {
  ...MACHINE,
  '/proc/self/cgroup': '4:memory:/box/7/task\n3:cpuset:/\n2:cpu,cpuacct:/box/7\n0::/\n',
  '/proc/self/mountinfo': [
    '37 36 0:33 /box/7 /cg/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct',
    '39 36 0:35 / /cg/cpuset rw - cgroup cgroup rw,cpuset',
    '40 36 0:36 /box/7 /cg/memory rw - cgroup cgroup rw,memory',
    '46 36 0:42 / /cg/unified rw - cgroup2 cgroup2 rw',
  ].join('\n'),
};

const reader = (files: Record<string, string>) => (path: string) => files[path];
const survey = (files: Record<string, string>) => surveyHost(reader(files));

describe('the memory of the host', () => {
  it('is what the kernel calls available', () => {
    expect(survey(MACHINE)).toMatchObject({ freeBytes: 64 * GIB, limitedByCgroup: false });
  });

  it('is all of it where there is no /proc', () => {
    expect(survey({}).freeBytes).toBe(totalmem());
  });

  it('is not changed by groups without a limit', () => {
    const second = { ...VERSION_2, '/cg/jobs/mine/memory.max': 'max\n' };
    const first = { ...VERSION_1, '/cg/memory/memory.limit_in_bytes': '9223372036854771712\n' };
    expect([survey(first).freeBytes, survey(second).freeBytes]).toEqual([64 * GIB, 64 * GIB]);
  });

  it('is bounded by the tightest group above the process, whose page cache is free', () => {
    const host = survey({
      ...VERSION_2,
      '/cg/jobs/mine/memory.max': `${16 * GIB}\n`,
      '/cg/jobs/mine/memory.current': `${GIB}\n`,
      '/cg/jobs/memory.max': `${10 * GIB}\n`,
      '/cg/jobs/memory.current': `${9 * GIB}\n`,
      '/cg/jobs/memory.stat': `file ${7 * GIB}\ninactive_file ${2 * GIB}\nactive_file ${GIB}\n`,
    });
    expect(host).toMatchObject({ freeBytes: 4 * GIB, limitedByCgroup: true });
  });

  it('is read from version 1 groups in a container', () => {
    const host = survey({
      ...VERSION_1,
      '/cg/memory/task/memory.limit_in_bytes': `${4 * GIB}\n`,
      '/cg/memory/task/memory.usage_in_bytes': `${3 * GIB}\n`,
      '/cg/memory/task/memory.stat': `inactive_file 5\ntotal_inactive_file ${GIB}\n`,
    });
    expect(host.freeBytes).toBe(2 * GIB);
  });

  it('is nothing in a group that is over its limit', () => {
    const files = { ...VERSION_2, '/cg/memory.max': '100\n', '/cg/memory.current': '200\n' };
    expect(survey(files).freeBytes).toBe(0);
  });
});

describe('the threads of the host', () => {
  it('are the cores that the process may run on', () => {
    const files = { ...VERSION_2, '/cg/jobs/cpu.max': 'max 100000\n' };
    expect(survey(files).threads).toBe(availableParallelism());
  });

  it('are bounded by a quota, rounded up', () => {
    expect(survey({ ...VERSION_2, '/cg/jobs/cpu.max': '50000 100000\n' }).threads).toBe(1);
  });

  it('follow a version 1 quota, where -1 is none', () => {
    const cores = (quota: number) =>
      cgroupCores(
        reader({
          ...VERSION_1,
          '/cg/cpu,cpuacct/cpu.cfs_quota_us': `${quota}\n`,
          '/cg/cpu,cpuacct/cpu.cfs_period_us': '100000\n',
        }),
      );
    expect([cores(250_000), cores(-1)]).toEqual([2.5, Infinity]);
  });
});
