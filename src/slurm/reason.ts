/** In some cases squeue prints a sentence in place of a reason's code word. */
const CODE_OF_SENTENCE: readonly (readonly [sentence: RegExp, code: string])[] = [
  [/^Job's QOS not (?:permitted|known)/, 'QOSNotAllowed'],
  [/^Job's account not (?:permitted|known)/, 'AccountNotAllowed'],
  [/^uid \d+ not in group permitted/, 'AccountNotAllowed'],
  [/^Nodes required for job are DOWN/, 'Resources'],
  [/^Reservation \S+ was deleted/, 'ReservationDeleted'],
  [/^Reservation \S+ is invalid/, 'ReservationInvalid'],
  [/^job requeued in (?:held|special exit) state/, 'JobHeldUser'],
  [/^launch failure limit exceeded/, 'JobHoldMaxRequeue'],
  // Slurm files these under JobHeldUser, although nobody asked for the hold.
  [/^(?:launch|user env retrieval) failed requeued held/, 'JobLaunchFailure'],
  [/^(?:burst_buffer\/|Burst buffer )/, 'BurstBufferOperation'],
];

const CODE = /^[A-Z][A-Za-z0-9]{0,63}$/;
/** Free text can end in a list of nodes or groups. After it, only words that begin as Slurm's codes do are codes. */
const FAMILIAR_CODE =
  /^(?:BeginTime|Priority|Resources|Licenses|BadConstraints|ReqNodeNotAvail|(?:Dependency|Reservation)[A-Za-z]{0,20}|(?:Job|QOS|Assoc|Max|Partition|Invalid|Account)[A-Z][A-Za-z]{1,40})$/;
const MAX_CODES = 8;

function firstCode(reason: string): string {
  const word = /^[^,:]*/.exec(reason)?.[0] ?? '';
  if (CODE.test(word)) return word;
  return CODE_OF_SENTENCE.find(([sentence]) => sentence.test(reason))?.[1] ?? 'Other';
}

/**
 * Turns squeue's Reason into code words: `ReqNodeNotAvail, UnavailableNodes:d[001-032]` gives its first word, and a
 * sentence that is not known gives `Other`. To the entry that an array's pending tasks share, squeue appends each
 * task's code that differs, which gives a sorted list such as `BeginTime,JobHeldAdmin`.
 */
export function parseReason(reason: string, isShared: boolean): string {
  if (reason === '') return 'None';
  const first = firstCode(reason);
  if (!isShared) return first;
  const [head, ...rest] = reason.split(',');
  const isOnlyCodes = head === first && rest.every((word) => CODE.test(word));
  const appended = isOnlyCodes ? rest : rest.filter((word) => FAMILIAR_CODE.test(word));
  const codes = [...new Set([first, ...appended])].filter((code) => code !== 'None');
  return codes.slice(0, MAX_CODES).sort().join(',') || 'None';
}
