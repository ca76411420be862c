export interface Partition {
  readonly name: string;
  /** In lower case: `up`, `down`, `drain` or `inactive`. */
  readonly state: string;
  /** In seconds. Undefined if there is none. */
  readonly maxTime: number | undefined;
}

export interface Reservation {
  readonly name: string;
  /** Unix times. */
  readonly startTime: number;
  readonly endTime: number;
  /** Empty for one of licences alone. */
  readonly nodeList: string;
}
