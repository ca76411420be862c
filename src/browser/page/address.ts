const JOB_PATH = /\/jobs\/(\d+(?:(?:_|\+|%2B)\d+)?)$/i;

/** The job that this page is about. Undefined on the list. */
export const JOB_ID: string | undefined = JOB_PATH.exec(location.pathname)?.[1]?.replace(/%2B/i, '+');

/**
 * An address of the daemon, which may stand under a reverse proxy's prefix.
 * It is not relative, for it would inherit a password in the page's own address, and fetch refuses that.
 */
export function addressOf(path: string): string {
  return new URL(path, location.origin + location.pathname.replace(JOB_PATH, '/')).href;
}

export function jobAddress(id: string): string {
  return addressOf(`jobs/${id}`);
}
