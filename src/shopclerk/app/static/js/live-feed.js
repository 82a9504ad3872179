/** Listens for a conversation's new messages, and reconnects until it is stopped. */

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 15000;
const FINAL_STATUSES = [401, 403, 404];

export class LiveFeed {
  #connect;
  #onMessage;
  #onRefusal;
  #connection = new AbortController();

  /** `connect(signal)` gives the messages of one connection. */
  constructor({ connect, onMessage, onRefusal }) {
    this.#connect = connect;
    this.#onMessage = onMessage;
    this.#onRefusal = onRefusal;
    document.addEventListener("visibilitychange", this.#restart);
    window.addEventListener("online", this.#restart);
    this.#restart();
  }

  stop() {
    document.removeEventListener("visibilitychange", this.#restart);
    window.removeEventListener("online", this.#restart);
    this.#connection.abort();
  }

  // A browser allows six HTTP/1.1 connections to a host, so a hidden tab gives its own back.
  #restart = () => {
    this.#connection.abort();
    this.#connection = new AbortController();
    if (!document.hidden) this.#listen(this.#connection.signal);
  };

  async #listen(signal) {
    let delay = FIRST_RETRY_MS;
    while (!signal.aborted) {
      const began = Date.now();
      try {
        for await (const message of this.#connect(signal)) await this.#onMessage(message);
      } catch (error) {
        if (FINAL_STATUSES.includes(error.status)) {
          this.stop();
          this.#onRefusal(error);
        }
      }
      if (Date.now() - began > LONGEST_RETRY_MS) delay = FIRST_RETRY_MS;
      await new Promise((resume) => setTimeout(resume, delay));
      delay = Math.min(delay * 2, LONGEST_RETRY_MS);
    }
  }
}
