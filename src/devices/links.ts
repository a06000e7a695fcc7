// The links between GPUs: enabling and testing them, and telling the user of the slow ones.

import { loadAddon, rethrowNative, type Link } from '../platform/index.js';

const MAX_PAIRS_NAMED = 6;

/**
 * Enables peer access between these GPUs and tests each link, once in a process. Resolves to a line
 * for each reason why some of them exchange by a slower route.
 */
export async function connectGpus(ids: readonly number[]): Promise<string[]> {
  if (new Set(ids).size < 2) return [];
  const links = await loadAddon().connectGpus(Float64Array.from(ids)).catch(rethrowNative);
  const slow = links.filter((link) => link.route !== 'direct');
  return [...new Set(slow.map(describeFallback))].map((fallback) => {
    const pairs = slow.filter((link) => describeFallback(link) === fallback);
    return `between GPUs ${namePairs(pairs)} ${fallback}`;
  });
}

function describeFallback({ route, hasPeerAccess }: Link): string {
  if (route === 'host') {
    return 'peer copies corrupted a test pattern (check the IOMMU); exchanging through the host';
  }
  const cause = hasPeerAccess
    ? 'peer access corrupted a test pattern (check the IOMMU)'
    : 'there is no peer access';
  return `${cause}; exchanging by chunked peer copies`;
}

function namePairs(links: readonly Link[]): string {
  const named = links.slice(0, MAX_PAIRS_NAMED).map(({ a, b }) => `${a}-${b}`);
  const more = links.length - named.length;
  return named.join(', ') + (more > 0 ? ` and ${more} more` : '');
}
