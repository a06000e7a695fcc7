/**
 * How many of `shards` each device gets, given the room that each has. Every device gets one, and
 * the fullest device is left as empty as it can be.
 */
export function dealShards(shards: number, rooms: readonly number[]): number[] {
  const total = rooms.reduce((sum, room) => sum + room, 0);
  const weights = rooms.map((room) => (total > 0 ? room / total : 1 / rooms.length));
  // No device gets fewer than this, so only a few shards are left to be dealt one by one.
  const counts = weights.map((weight) => Math.max(Math.floor((shards - rooms.length) * weight), 1));
  const fullnessWithOneMore = (device: number) => (counts[device] + 1) / weights[device];
  for (let dealt = counts.reduce((sum, count) => sum + count, 0); dealt < shards; dealt++) {
    let emptiest = 0;
    for (let device = 1; device < counts.length; device++) {
      if (fullnessWithOneMore(device) < fullnessWithOneMore(emptiest)) emptiest = device;
    }
    counts[emptiest]++;
  }
  return counts;
}
