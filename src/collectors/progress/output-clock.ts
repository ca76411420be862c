/** Tells how long a job's log has not grown, on the clock of the job's running time. */
export class OutputClock {
  /** As of the last look. */
  idle: number | undefined;
  #writtenAt: number | undefined;
  #grewAt = 0;
  #lookedAt = 0;

  /** `writtenAt` is the log's modification time, and undefined if there is no log to be read. */
  look(writtenAt: number | undefined, startTime: number | undefined, running: number | undefined): void {
    if (writtenAt === undefined || startTime === undefined || running === undefined) {
      this.idle = undefined;
      return;
    }
    // It has grown since the last look, whatever the file server's clock says.
    if (writtenAt !== this.#writtenAt)
      this.#grewAt = Math.min(Math.max(writtenAt - startTime, this.#lookedAt), running);
    this.#writtenAt = writtenAt;
    this.#lookedAt = running;
    this.idle = Math.max(Math.round(running - this.#grewAt), 0);
  }
}
