/** What keeps a pending job from starting. */
export interface Obstacle {
  /** In words and figures. */
  readonly message: string;
  readonly advice?: string;
  /** The job alone exceeds a limit, so waiting does not help. */
  readonly isHopeless?: boolean;
}
