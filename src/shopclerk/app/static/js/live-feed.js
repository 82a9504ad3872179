/** Listens for what happens in a conversation, and reconnects until it is stopped. */

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 15000;
const FINAL_STATUSES = [401, 403, 404];

export class LiveFeed {
  #connect;
  #onEvent;
  #onRefusal;
  #connection = new AbortController();

  /** `connect(signal)` gives the events of one connection. */
  constructor({ connect, onEvent, onRefusal }) {
    this.#connect = connect;
    this.#onEvent = onEvent;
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

  // A hidden tab hangs up, since browsers and the server allow only so many connections.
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
        for await (const event of this.#connect(signal)) await this.#onEvent(event);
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
