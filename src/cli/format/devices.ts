import type { Bandwidth } from '../../devices/bandwidth.js';
import type { DeviceInfo, DevicesReport } from '../../devices/devices.js';
import type { RankInfo } from '../../devices/ranks/ring.js';
import type { CopySpeed } from '../../platform/native.js';
import { formatBytes } from '../../wording.js';
import { formatTable } from './table.js';

/** A machine for people to read. */
export function formatDevices(report: DevicesReport): string {
  if (!report.ranks) return formatHost(report);
  return `${formatRanks(report.ranks)}\n\nOn the host of rank 0:\n${formatHost(report)}`;
}

function formatRanks(ranks: readonly RankInfo[]): string {
  const hasRing = ranks[0].received !== undefined;
  const heading = ['rank', 'host', 'device', ...(hasRing ? ['route', 'got data of', 'GB/s'] : [])];
  const rows = ranks.map(({ rank, host, device, uuid, received }) => [
    String(rank),
    host,
    uuid ? `${device} (${uuid})` : device,
    ...(received ? [received.route, `rank ${received.from}`, formatSpeed(received)] : []),
  ]);
  const table = formatTable([heading, ...rows], { leftAligned: 5 });
  if (!hasRing) return table;
  const verdict = ranks.every(({ received }) => received?.verified)
    ? "Every rank got its neighbour's data."
    : "The ranks marked CORRUPT did not get their neighbour's data.";
  return `${table}\n${verdict}`;
}

function formatSpeed(speed: CopySpeed | null): string {
  return !speed ? '-' : speed.verified ? (speed.bytesPerSecond / 1e9).toFixed(1) : 'CORRUPT';
}

function formatHost(report: DevicesReport): string {
  const { devices, peerAccess, maxQubitsOnGpus, maxQubitsWithHost, bandwidth } = report;
  const table = formatRoom(devices);
  if (!maxQubitsOnGpus) return `${table}\n\nCUDA is unavailable: ${report.cudaUnavailable}.`;
  const names = peerAccess.map((_, id) => devices[id].device);
  const access = peerAccess.map((row, a) => [
    names[a],
    ...row.map((reaches, b) => (a === b ? '-' : reaches ? 'yes' : 'no')),
  ]);
  const { f32, f64 } = maxQubitsOnGpus;
  return [
    table,
    names.length > 1 && `Together the GPUs hold ${f32} qubits in f32, and ${f64} in f64.`,
    maxQubitsWithHost &&
      maxQubitsWithHost.f32 > f32 &&
      `With shards in host memory too, they take ${maxQubitsWithHost.f32} qubits in f32, and ${maxQubitsWithHost.f64} in f64.`,
    `Peer access, from row to column:\n${formatTable([['', ...names], ...access])}`,
    `Network model: ${report.network}${describeNvLinks(devices)}`,
    bandwidth && formatBandwidth(bandwidth, names),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function formatRoom(devices: readonly DeviceInfo[]): string {
  const rows = devices.map(({ device, name, freeBytes, totalBytes, maxQubits }) => [
    device,
    name,
    ...[freeBytes, totalBytes].map(formatBytes),
    ...[maxQubits.f32, maxQubits.f64].map(String),
  ]);
  const heading = ['device', 'name', 'free', 'total', 'qubits in f32', 'in f64'];
  const problems = devices.flatMap(({ device, problem }) =>
    problem === undefined ? [] : `${device} cannot be used: ${problem}.`,
  );
  return [formatTable([heading, ...rows], { leftAligned: 2 }), ...problems].join('\n');
}

function describeNvLinks(devices: readonly DeviceInfo[]): string {
  const end = devices.find((device) => device.nvLinkEnd)?.nvLinkEnd;
  if (end === undefined) return '';
  return ` (NVML finds NVLinks to ${end === 'switch' ? 'a switch' : 'other GPUs'})`;
}

function formatBandwidth({ fromHost, toHost, peers }: Bandwidth, names: readonly string[]): string {
  const table = formatTable([
    ['', 'host', ...names],
    ['host', '-', ...fromHost.map(formatSpeed)],
    ...peers.map((row, id) => [names[id], formatSpeed(toHost[id]), ...row.map(formatSpeed)]),
  ]);
  const isSound = [fromHost, toHost, ...peers].flat().every((speed) => speed?.verified !== false);
  const verdict = isSound
    ? 'Every copy was verified.'
    : 'The copies marked CORRUPT did not deliver what was sent.';
  return `Copies in GB/s, from row to column:\n${table}\n${verdict}`;
}
