import type { CollectorRecord, Listing } from '../../listing/listing.js';
import { element, find } from '../dom.js';

const STATE_WORDS: Record<string, string> = { failed: 'failing', waiting: 'waiting', unsupported: 'off' };

function clock(timestamp: number): string {
  return new Date(timestamp * 1000).toLocaleTimeString();
}

function healthItem({ name, state, detail, last_success_timestamp_seconds: success }: CollectorRecord): HTMLElement {
  const title = [detail, success === null ? 'It has not succeeded yet.' : `It last succeeded at ${clock(success)}.`];
  const word = STATE_WORDS[state];
  return element('li', { className: state, title: title.filter(Boolean).join('\n') }, word ? `${name}: ${word}` : name);
}

function noticesOf(listing: Listing | undefined, isReachable: boolean): string[] {
  const polled = listing?.polled_timestamp_seconds;
  const age = polled ? ` The table is from ${clock(polled)}.` : '';
  if (!listing || !isReachable) return [`The exporter does not answer.${age}`];
  const { collectors, omitted_jobs: omitted, hidden_jobs_note: hidden } = listing;
  return [
    ...collectors
      .filter(({ state }) => state === 'failed')
      .map(({ name, detail }) => `The ${name} collector is failing: ${detail}.${name === 'jobs' ? age : ''}`),
    ...(hidden ? [`${hidden}.`] : []),
    ...(omitted > 0 ? [`Not listed: ${omitted.toLocaleString()} past the exporter's --jobs.max-* caps.`] : []),
  ];
}

export function showHeader(listing: Listing | undefined, isReachable: boolean): void {
  const notices = noticesOf(listing, isReachable);
  // Left alone when unchanged, or a screen reader would repeat them.
  if (find('#notices').textContent !== notices.join('')) {
    find('#notices').replaceChildren(...notices.map((notice) => element('p', {}, notice)));
  }
  const isOld = !isReachable || listing?.collectors.some(({ name, state }) => name === 'jobs' && state === 'failed');
  find('table').classList.toggle('old', isOld === true);
  find('#health').replaceChildren(...(listing && isReachable ? listing.collectors.map(healthItem) : []));
  if (!listing) return;
  const { demo, cluster, scope, version, polled_timestamp_seconds: polled } = listing;
  find('#demo').hidden = !demo;
  find('#scope').textContent = [cluster, scope, polled && `as of ${clock(polled)}`].filter(Boolean).join(' · ');
  find('#version').textContent = version;
}
