/** A message's Idempotency-Key, which it keeps when it has failed and is sent again. */

import { keep, recall } from "./tab-storage.js";

const FAILED = "attempt";

export class Attempt {
  key;
  isRetry;

  constructor(body) {
    const failed = JSON.parse(recall(FAILED));
    this.isRetry = failed?.asked === JSON.stringify(body);
    this.key = this.isRetry ? failed.key : newKey();
    keep(FAILED, null);
  }

  /** The body is the one that a retry would have. Like the unsent text, it survives a reload. */
  fail(body) {
    keep(FAILED, JSON.stringify({ key: this.key, asked: JSON.stringify(body) }));
  }
}

/** A page that is served over plain HTTP has no `crypto.randomUUID`. */
export function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
