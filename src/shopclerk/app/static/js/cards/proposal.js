/** A change that waits for the customer's word, and afterwards what became of it. */

import { button, element } from "../dom.js";
import { nameFor, words } from "../words.js";
import { badge, card } from "./card.js";

const TONES = {
  proposed: "waiting",
  awaiting_approval: "waiting",
  awaiting_goods: "waiting",
  requested: "waiting",
  done: "good",
  refused: "bad",
  rejected: "bad",
  failed: "bad",
};

export class ProposalCard {
  node;
  actionId;
  status;
  #badge = badge("");
  #controls;

  /** `preview` and `question` are the blocks of the reply that this card takes over. */
  constructor(proposal, { preview, question }, decide) {
    this.actionId = proposal.action_id;
    this.status = proposal.status;

    const verdictButton = (verdict, style) => {
      const press = () => {
        // Focus would otherwise be lost with the button. On the card, Enter does nothing.
        this.node.focus({ preventScroll: true });
        decide(this.actionId, verdict);
      };
      return button({ class: style }, press, words.proposal[verdict]);
    };
    this.#controls = element(
      "fieldset",
      { class: "verdict", "aria-label": words.stage.proposed },
      element("div", { class: "verdict-question" }, question),
      element(
        "div",
        { class: "verdict-buttons" },
        verdictButton("decline", "button"),
        verdictButton("confirm", "button primary"),
      ),
    );
    this.node = card(
      { kind: "proposal", symbol: "shield", title: words.proposal.title, status: this.#badge },
      preview.length > 0 && element("section", { class: "prose", dir: "auto" }, preview),
      this.#controls,
    );
    this.node.tabIndex = -1;
  }

  refresh({ isLocked, isRepeated }) {
    const isOpen = this.status === "proposed";
    const isLive = isOpen && !isRepeated;
    const pointsBelow = isOpen && isRepeated;
    this.node.classList.toggle("live", isLive);
    this.#controls.hidden = !isLive;
    this.#controls.disabled = !isLive || isLocked;
    this.#badge.textContent = pointsBelow
      ? words.proposal.repeated
      : nameFor(words.stage, this.status);
    this.#badge.dataset.tone = (!pointsBelow && TONES[this.status]) || "neutral";
  }
}
