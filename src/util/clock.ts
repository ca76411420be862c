export interface Clock {
  /** Unix time in seconds. It can step, so it never measures an age. */
  wall(): number;
  /** Seconds from an arbitrary origin. It never steps. */
  steady(): number;
}

export const systemClock: Clock = {
  wall: () => Date.now() / 1000,
  steady: () => performance.now() / 1000,
};
