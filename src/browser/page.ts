import type { Listing } from '../listing/listing.js';
import { showHeader } from './page/header.js';
import { JobTable } from './page/table.js';

/** Seconds. The daemon's own pace decides, within these bounds. */
const [SHORTEST_PAUSE, LONGEST_PAUSE] = [2, 10];
const TIMEOUT_MS = 30_000;

const table = new JobTable();
let listing: Listing | undefined;
let timer: number | undefined;
let isLoading = false;

async function refresh(): Promise<void> {
  clearTimeout(timer);
  if (isLoading || (document.hidden && listing)) return;
  isLoading = true;
  try {
    // Not a relative address, which would inherit a password in the page's own, and be refused for it.
    const url = new URL('api/v1/jobs', location.origin + location.pathname);
    const response = await fetch(url, { cache: 'no-store', signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) throw new Error(`status ${response.status}`);
    listing = (await response.json()) as Listing;
    showHeader(listing, true);
    table.show(listing);
  } catch {
    showHeader(listing, false);
  }
  isLoading = false;
  timer = setTimeout(refresh, 1000 * Math.min(Math.max(listing?.interval_seconds ?? 0, SHORTEST_PAUSE), LONGEST_PAUSE));
}

document.addEventListener('visibilitychange', refresh);
void refresh();
