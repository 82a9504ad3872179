/** What Shopclerk remembers about the customer, with the words that each fact came from. */

import { element, iconButton } from "../dom.js";
import { fill, nameFor, words } from "../words.js";

const HEADINGS = [
  "delivery",
  "buying_habits",
  "communication_style",
  "personal_details",
  "complaint_history",
  "other",
];

/** A background job distils a message some time after its reply, and sends no word of it. */
const LOOK_AGAIN_MS = [0, 1000, 3000, 8000, 20000];

export class Profile {
  #node;
  #listeners;
  #api = null;
  #shown = "";
  #requests = 0;
  #timers = [];

  /** The listeners are `onForgotten(sentence)` and `onFailure(error)`. */
  constructor(node, listeners) {
    this.#node = node;
    this.#listeners = listeners;
  }

  /** A guest has no profile, and is shown with no API. */
  showFor(api) {
    this.#api = api;
    this.#shown = "";
    this.#requests++;
    this.#node.replaceChildren(lead(api ? words.profile.text : words.profile.guest));
    this.#lookAfter([0]);
  }

  expectNews() {
    this.#lookAfter(LOOK_AGAIN_MS);
  }

  #lookAfter(delays) {
    this.#timers.forEach(clearTimeout);
    this.#timers = this.#api ? delays.map((delay) => setTimeout(() => this.#look(), delay)) : [];
  }

  async #look() {
    const request = ++this.#requests;
    // Nobody asked for this look, so its failure is no news, and the next one makes up for it.
    const facts = await this.#api.facts().catch(() => null);
    if (facts && request === this.#requests) this.#show(facts);
  }

  async #forget(key, label) {
    const api = this.#api;
    try {
      const facts = await api.forget(key);
      if (api !== this.#api) return;
      this.#requests++;
      this.#node.focus();
      this.#show(facts);
      this.#listeners.onForgotten(fill(words.profile.forgotten, { fact: label }));
    } catch (error) {
      this.#listeners.onFailure(error);
    }
  }

  #show(facts) {
    // Drawing the same facts again would take the keyboard's focus away.
    if (JSON.stringify(facts) === this.#shown) return;
    this.#shown = JSON.stringify(facts);
    const groups = HEADINGS.map((heading) =>
      this.#group(
        words.heading[heading],
        facts.filter((fact) => fact.heading === heading),
      ),
    );
    this.#node.replaceChildren(lead(words.profile.text), ...groups);
  }

  #group(title, facts) {
    return element(
      "section",
      { class: "fact-group" },
      element("h3", { class: "overline" }, title),
      facts.length
        ? element(
            "ul",
            {},
            facts.map((fact) => this.#fact(fact)),
          )
        : element("p", {}, words.profile.nothing),
    );
  }

  #fact({ key, value, quote }) {
    const label = nameFor(words.fact, key);
    return element(
      "li",
      { class: "fact" },
      element("small", {}, label),
      element("strong", { dir: "auto" }, value),
      element("q", { dir: "auto" }, quote),
      iconButton("trash", fill(words.profile.forget, { fact: label }), () =>
        this.#forget(key, label),
      ),
    );
  }
}

function lead(text) {
  return element("p", { class: "panel-lead" }, text);
}
