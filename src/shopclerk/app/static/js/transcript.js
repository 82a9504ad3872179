/** The messages on the screen, and which of their controls still apply. */

import { element } from "./dom.js";
import { customerMessage, draftReply, reply, staffReply } from "./message.js";

const SCROLL_MARGIN_PX = 16;
const VIEWS = { user: customerMessage, assistant: reply, staff: staffReply };

export class Transcript {
  node = element("ol", { class: "messages" });
  /** Of the latest stored message. */
  latestTime = null;
  #persona;
  #actions;
  /** In order. An entry of the latest turn has no id until its stored message has been read. */
  #entries = [];
  #shownCards = new Set();
  #isLocked = false;

  /** The actions are `answer(text, extras?)`, `decide(actionId, verdict)` and `rate(id, rating)`. */
  constructor(persona, actions) {
    this.#persona = persona;
    this.#actions = actions;
  }

  get latestId() {
    return this.#entries.findLast(({ id }) => id)?.id ?? 0;
  }

  get latestIdFromStaff() {
    return this.#entries.findLast(({ role }) => role === "staff")?.id ?? 0;
  }

  repliesAfter(seenId) {
    return this.#entries.filter(({ id, role }) => id > seenId && role !== "user").length;
  }

  /** Takes in the stored messages, and gives the entries that this adds. */
  merge(messages) {
    const wasFollowing = this.#isFollowing();
    const latestId = this.latestId;
    const added = [];
    for (const message of messages) {
      if (message.id > latestId && !this.#adopt(message)) {
        const entry = this.#entryFor(message);
        this.#insert(entry);
        added.push(entry);
      }
      if (message.workings?.pending_action) this.#restate(message.workings.pending_action);
      this.latestTime = message.created_at;
    }
    this.#refreshControls();
    if (added.length && wasFollowing) this.#reveal(this.node.lastElementChild);
    return added;
  }

  /** Shows a message at once, with a provisional reply that is later finished or withdrawn. */
  begin(text) {
    const said = this.#entryFor({ role: "user", text });
    const draft = draftReply(this.#persona);
    this.#entries.push(said);
    this.node.append(said.node, draft.node);
    this.#refreshControls();
    this.#reveal(draft.node);

    return {
      showStep: draft.showStep,
      write: (delta) => {
        draft.write(delta);
        if (this.#isFollowing()) this.#reveal(draft.node);
      },
      /** Gives the reply's entry, or null when the answer is left to staff. */
      finish: (answer) => {
        if (!answer.reply) {
          draft.node.remove();
          return null;
        }
        const wasFollowing = this.#isFollowing();
        const { reply: text, html, message_id: id } = answer;
        const whole = this.#entryFor({ id, role: "assistant", text, html, workings: answer });
        const entry = { ...whole, id: undefined, expectedId: id };
        this.#entries.push(entry);
        draft.node.replaceWith(entry.node);
        this.#refreshControls();
        if (wasFollowing) this.#reveal(entry.node);
        return entry;
      },
      withdraw: () => {
        this.#entries = this.#entries.filter((entry) => entry !== said);
        said.node.remove();
        draft.node.remove();
      },
    };
  }

  update(proposal) {
    this.#restate(proposal);
    this.#refreshControls();
  }

  lock(isLocked) {
    this.#isLocked = isLocked;
    this.node.setAttribute("aria-busy", isLocked);
    this.#refreshControls();
  }

  /** For a change around the messages that takes some of their room. */
  keepInView(change) {
    const wasFollowing = this.#isFollowing();
    change();
    if (wasFollowing && this.node.lastElementChild) this.#reveal(this.node.lastElementChild);
  }

  #entryFor(message) {
    const context = { persona: this.#persona, shownCards: this.#shownCards, ...this.#actions };
    const view = VIEWS[message.role](message, context);
    return { id: message.id, role: message.role, text: message.text, ...view };
  }

  /** Gives a stored message's id to the entry that showed it early, if there is one. */
  #adopt({ id, role, text }) {
    const early = this.#entries.find((entry) => !entry.id);
    if (early?.role !== role || (role !== "user" && early.expectedId !== id)) return false;
    early.id = id;
    // A one-time code is stored masked.
    if (early.text !== text) early.rewrite?.(text);
    return true;
  }

  #insert(entry) {
    const firstEarly = this.#entries.findIndex(({ id }) => !id);
    const place = firstEarly < 0 ? this.#entries.length : firstEarly;
    this.node.insertBefore(entry.node, this.#entries[place]?.node ?? null);
    this.#entries.splice(place, 0, entry);
  }

  #restate(proposal) {
    for (const { proposalCard: card } of this.#entries) {
      if (card?.actionId === proposal.action_id) card.status = proposal.status;
    }
  }

  #refreshControls() {
    const isLocked = this.#isLocked;
    const shownBelow = new Set();
    let isAnswered = false;
    for (const { role, question, proposalCard: card } of this.#entries.toReversed()) {
      question?.refresh({ isLocked, isAnswered });
      card?.refresh({ isLocked, isRepeated: shownBelow.has(card.actionId) });
      shownBelow.add(card?.actionId);
      isAnswered ||= role === "user";
    }
  }

  /** Someone who has scrolled back to read is left there. */
  #isFollowing() {
    const { lastElementChild: last, parentElement: scroller } = this.node;
    return !last || !scroller || last.offsetTop < scroller.scrollTop + scroller.clientHeight;
  }

  /** Scrolls down as far as it can while the message's first line stays in view. */
  #reveal(message) {
    const scroller = this.node.parentElement;
    if (!scroller) return;
    scroller.scrollTop = Math.max(scroller.scrollTop, message.offsetTop - SCROLL_MARGIN_PX);
  }
}
