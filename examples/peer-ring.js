// Copies a pattern from each GPU to the next, and checks that it arrived.

import { devices } from 'qsim';

const { bandwidth, peerAccess, cudaUnavailable } = await devices({ bandwidth: true });
if (cudaUnavailable) console.log(`There is no GPU to copy from: ${cudaUnavailable}.`);

bandwidth?.peers.forEach((copies, from) => {
  const to = (from + 1) % copies.length;
  const copy = copies[to];
  if (copy === null) return;
  const speed = `${(copy.bytesPerSecond / 1e9).toFixed(1)} GB/s`;
  const access = peerAccess[from][to] ? 'with peer access' : 'without peer access';
  console.log(`cuda:${from} -> cuda:${to} ${access}: ${copy.verified ? speed : 'CORRUPT'}`);
  if (!copy.verified) process.exitCode = 1;
});
