import type { Message } from './message.js';

/** Seconds for one delivery. */
export const DELIVERY_TIMEOUT = 30;

/** One way of sending, as one setting names it. */
export interface Channel {
  readonly kind: 'mail' | 'webhook';
  /** For logs and `check`. It holds no secret. */
  readonly label: string;
  /** The same after a restart. It holds no secret. */
  readonly id: string;
  /** Whether each job's owner gets their own messages. */
  readonly isPerOwner: boolean;
  /** `owner` counts only where `isPerOwner`. What it throws holds no secret. */
  send(message: Message, owner: string): Promise<void>;
}
