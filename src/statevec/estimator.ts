// Follows a plan's commands with two clocks, one for the kernels and one for the links. Work that runs
// at once takes as long as the busiest device or link needs for its part.

import { MAX_SHARDS } from '../placement/options.js';
import { AMPLITUDE_BYTES } from '../placement/precision.js';
import {
  ONE_WAY_GAIN,
  hostShareOf,
  linkBetween,
  processorOf,
  type Speeds,
} from '../placement/speeds.js';
import type { Placement } from '../placement/types.js';
import { and, bit, count, xor } from '../plan/bits.js';
import type { Slice } from '../plan/exchange/overlap.js';
import type { Exchange, Transfer } from '../plan/exchange/transfers.js';
import type { Pass } from '../plan/stage.js';
import type { Network } from '../sharding.js';

/** A pass that is bound by arithmetic still waits for this share of its memory's time. */
const UNHIDDEN_MEMORY = 0.4;

export class Estimator {
  passSeconds = 0;
  exchangeSeconds = 0;
  hostSeconds = 0;
  hostBytes = 0;
  /** When the kernels have done what they have been given, and when the links have. */
  totalSeconds = 0;
  private linksFreeAt = 0;
  /** The slices of the latest exchange, and when each arrives. */
  private arrivals: { readonly slice: Slice; readonly at: number }[] = [];
  /** With shards in host memory: the trip that has begun, for the busiest GPU. */
  private trip: { up: number; down: number; passSeconds: number; shards: number } | undefined;
  private eachSlice = { seconds: 0, crosses: false };
  private hasExchanged = false;
  private readonly amplitudeBytes: number;

  constructor(
    private readonly placement: Placement,
    private readonly speeds: Speeds,
    readonly network: Network,
  ) {
    this.amplitudeBytes = AMPLITUDE_BYTES[placement.precision];
  }

  addPass(pass: Pass, slice: Slice): void {
    const loads = new Busy();
    for (const shard of pass.shards) loads.add(processorOf(this.placement, shard), 1);
    const share = (this.amplitudeBytes * loads.most) / pass.shards.length / bit(count(slice.bits));
    const memory = (share * (pass.read + pass.written)) / this.speeds.memory;
    const arithmetic = (share * pass.written * pass.work) / this.speeds.rotation;
    const seconds = Math.max(memory, arithmetic + UNHIDDEN_MEMORY * memory);
    this.passSeconds += seconds;
    if (this.placement.inHost) return this.addToTrip(pass, share, seconds, loads.most);
    for (const { slice: other, at } of this.arrivals) {
      const areApart = and(xor(slice.ones, other.ones), and(slice.bits, other.bits)) !== 0;
      if (!areApart) this.totalSeconds = Math.max(this.totalSeconds, at);
    }
    this.totalSeconds += seconds;
  }

  /** Takes the transfers of one of its slices. */
  startExchange(exchange: Exchange): void {
    this.eachSlice = {
      seconds: exchange.reduce((sum, step) => sum + this.secondsOf(step), 0),
      crosses: exchange.some((step) => step.some(({ shard, partner }) => shard !== partner)),
    };
  }

  addSlice(slice: Slice): void {
    const { seconds, crosses } = this.eachSlice;
    this.exchangeSeconds += seconds;
    if (this.trip && !crosses) return void (this.trip.passSeconds += seconds);
    this.endTrip();
    this.hasExchanged ||= crosses;
    this.linksFreeAt = Math.max(this.linksFreeAt, this.totalSeconds) + seconds;
    this.arrivals = this.arrivals.filter(({ at }) => at > this.totalSeconds);
    this.arrivals.push({ slice, at: this.linksFreeAt });
  }

  /** The devices are waited for. */
  finish(): void {
    this.endTrip();
    this.totalSeconds = Math.max(this.totalSeconds, this.linksFreeAt);
  }

  /** Until an exchange has mixed the pages, each shard is where it started. */
  private addToTrip(pass: Pass, share: number, seconds: number, shards: number): void {
    const { inHost } = this.placement;
    const own = this.hasExchanged ? inHost : pass.shards.map((shard) => inHost![shard]);
    const onHost = share * hostShareOf({ inHost: own });
    this.trip ??= { up: onHost * pass.read, down: 0, passSeconds: 0, shards };
    this.trip.down = Math.max(this.trip.down, onHost * pass.written);
    this.trip.passSeconds += seconds;
  }

  /** The first shard's way in and the last one's way out hide nothing. */
  private endTrip(): void {
    if (!this.trip) return;
    const { up, down, passSeconds, shards } = this.trip;
    const link = (Math.min(up, down) + Math.abs(up - down) / ONE_WAY_GAIN) / this.speeds.host;
    const unhidden = Math.min(link, passSeconds) * Math.min(2 / shards, 1);
    this.totalSeconds =
      Math.max(this.totalSeconds, this.linksFreeAt) + Math.max(link, passSeconds) + unhidden;
    this.hostSeconds += link;
    const { shardDevices } = this.placement;
    this.hostBytes +=
      (up + down) * new Set(shardDevices.map((_, at) => processorOf(this.placement, at))).size;
    this.trip = undefined;
  }

  private secondsOf(step: readonly Transfer[]): number {
    const { placement, speeds, network } = this;
    const memories = new Busy();
    const links = { nvlink: new Busy(), pcie: new Busy(), staged: new Busy(), network: new Busy() };
    const send = (from: number, to: number, bytes: number) => {
      const link = linkBetween(placement, from, to);
      if (placement.inHost && from !== to && (link === 'memory' || !placement.ranks)) return;
      const sender = processorOf(placement, from);
      memories.add(sender, (2 * bytes) / speeds.memory);
      if (link === 'memory') return;
      // A host has one port to the network, and a GPU one of each kind, or in a mesh one for each peer.
      const peer = link === 'nvlink' && network === 'full-mesh' ? processorOf(placement, to) : 0;
      const port = link === 'network' ? placement.hosts![from] : sender + MAX_SHARDS * peer;
      links[link].add(port, bytes / speeds.links[link]);
    };
    for (const { shard, partner, free } of step) {
      const bytes = bit(count(free)) * this.amplitudeBytes;
      send(shard, partner, bytes);
      send(partner, shard, bytes);
    }
    return Math.max(memories.most, ...Object.values(links).map(({ most }) => most));
  }
}

/** What each of several things has to do. */
class Busy {
  most = 0;
  private readonly amounts = new Map<number, number>();

  add(thing: number, amount: number): void {
    const total = (this.amounts.get(thing) ?? 0) + amount;
    this.amounts.set(thing, total);
    this.most = Math.max(this.most, total);
  }
}
