/**
 * One open conversation. The stored messages are the truth: a turn, a decision and a live message
 * all end in reading them again, which also brings each proposal as it now stands.
 */

import { Attempt } from "./attempt.js";
import { LiveFeed } from "./live-feed.js";
import { Transcript } from "./transcript.js";
import { language } from "./words.js";

export class Conversation {
  id;
  transcript;
  /** Null, "waiting" for staff, or "claimed" by them. */
  handOff = null;
  #api;
  #listeners;
  #feed = null;
  #isClosed = false;
  #isBusy = false;
  #seenId = 0;
  #work = Promise.resolve();

  /**
   * With no id, the first message starts it. The listeners are `onStart(id)`, `onBusy(isBusy)`,
   * `onReply(text)`, `onChange()`, `onFailure(error, text?)` and `onGone(error)`.
   */
  constructor({ api, id, persona, onAnswer, listeners }) {
    this.id = id;
    this.#api = api;
    this.#listeners = listeners;
    this.transcript = new Transcript(persona, {
      answer: onAnswer,
      decide: (actionId, verdict) => this.#decide(actionId, verdict),
      rate: (messageId, rating) => this.#rate(messageId, rating),
    });
  }

  get isBusy() {
    return this.#isBusy;
  }

  async load() {
    if (!this.id) return;
    await this.#exclusively(async () => {
      try {
        await this.#read();
      } catch (error) {
        this.#lose(error);
      }
    });
    this.#follow();
  }

  /** A turn that is under way is still finished and stored, but nobody is told of it. */
  close() {
    this.#isClosed = true;
    this.#listeners = {};
    this.#feed?.stop();
  }

  /** For when the messages are in front of the customer. */
  async markSeen() {
    const [before, latest] = [this.#seenId, this.transcript.latestIdFromStaff];
    if (latest <= before) return;
    this.#seenId = latest;
    // At worst, the reply is e-mailed as well.
    await this.#api.markSeen(this.id, latest).catch(() => (this.#seenId = before));
  }

  /** Resolves to whether the message was answered. */
  send(message, extras = {}) {
    return this.#exclusively(async () => {
      const turn = this.transcript.begin(message);
      const body = () => ({ message, language, conversation_id: this.id, ...extras });
      const attempt = new Attempt(body());
      try {
        const answer = await this.#api.say(body(), attempt.key, {
          onStart: (id) => this.#start(id),
          onStep: turn.showStep,
          onDelta: turn.write,
        });
        this.#start(answer.conversation_id);
        // The first try may have been stored after all, and be on the page already.
        if (attempt.isRetry) turn.withdraw();
        else this.#listeners.onReply?.(turn.finish(answer)?.spoken ?? "");
      } catch (error) {
        attempt.fail(body());
        turn.withdraw();
        this.#lose(error, message);
        return false;
      }
      await this.#catchUp().catch(leaveToTheFeed);
      return true;
    });
  }

  #decide(actionId, verdict) {
    return this.#exclusively(async () => {
      try {
        this.transcript.update(await this.#api.decide(actionId, verdict));
      } catch (error) {
        // Why a proposal lapsed is stored as a message, with any proposal that replaces it.
        if (error.status !== 409) return this.#listeners.onFailure?.(error);
      }
      await this.#catchUp().catch(leaveToTheFeed);
    });
  }

  async #rate(messageId, rating) {
    try {
      await this.#api.rate(this.id, messageId, rating);
      return true;
    } catch (error) {
      this.#listeners.onFailure?.(error);
      return false;
    }
  }

  #start(id) {
    if (this.id || !id) return;
    this.id = id;
    this.#listeners.onStart?.(id);
    this.#follow();
  }

  #follow() {
    if (this.#isClosed) return;
    this.#feed = new LiveFeed({
      connect: (signal) => this.#api.eventsAfter(this.id, this.transcript.latestId, signal),
      onEvent: (event) => this.#hear(event),
      onRefusal: (error) => this.#lose(error),
    });
  }

  #hear({ event, data }) {
    if (event === "hand_off") return this.#noteHandOff(data.hand_off);
    const isNew = () => data.id > this.transcript.latestId;
    // A known message must not hold the feed up behind a turn that is under way.
    if (!isNew()) return null;
    // A new one waits for that turn, but the agent's draft gives way at once.
    if (data.role === "staff") this.#noteHandOff("claimed");
    return this.#inOrder(() => (isNew() ? this.#catchUp() : null));
  }

  /** Gives the entries that are new. */
  async #read() {
    const { messages, hand_off: handOff = null } = await this.#api.conversation(this.id);
    const added = this.transcript.merge(messages);
    this.#noteHandOff(handOff);
    return added;
  }

  #noteHandOff(handOff) {
    this.handOff = handOff;
    this.#listeners.onChange?.();
  }

  async #catchUp() {
    const replies = (await this.#read()).map(({ spoken }) => spoken).filter(Boolean);
    if (replies.length) this.#listeners.onReply?.(replies.join("\n"));
  }

  #lose(error, message) {
    if (error.status === 404) this.#listeners.onGone?.(error);
    else this.#listeners.onFailure?.(error, message);
  }

  /** Locks every control that would start something else, from this moment on. */
  async #exclusively(task) {
    this.#setBusy(true);
    try {
      return await this.#inOrder(task);
    } finally {
      this.#setBusy(false);
    }
  }

  /** A live message waits for the turn, so the turn's own messages are known when it is handled. */
  #inOrder(task) {
    const result = this.#work.then(task);
    this.#work = result.catch(() => {});
    return result;
  }

  #setBusy(isBusy) {
    this.#isBusy = isBusy;
    this.transcript.lock(isBusy);
    this.#listeners.onBusy?.(isBusy);
  }
}

/** The feed hears of the same messages, and goes on trying until they have been read. */
function leaveToTheFeed() {}
