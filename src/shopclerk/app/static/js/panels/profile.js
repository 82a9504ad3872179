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
    const profile = await this.#api.profile().catch(() => null);
    if (profile && request === this.#requests) this.#show(profile);
  }

  /** Shows the profile that a change leaves. Gives whether it was made. */
  async #change(request) {
    const api = this.#api;
    try {
      const profile = await request(api);
      if (api !== this.#api) return false;
      this.#requests++;
      this.#show(profile);
      return true;
    } catch (error) {
      this.#listeners.onFailure(error);
      return false;
    }
  }

  async #forget({ key, value }, label) {
    if (!(await this.#change((api) => api.forget(key, value)))) return;
    this.#node.focus();
    this.#listeners.onForgotten(fill(words.profile.forgotten, { fact: label }));
  }

  async #switch(box) {
    if (await this.#change((api) => api.switchMemory(box.checked))) {
      this.#node.querySelector("input").focus();
    } else {
      box.checked = !box.checked;
    }
  }

  #show(profile) {
    // Drawing the same facts again would take the keyboard's focus away.
    if (JSON.stringify(profile) === this.#shown) return;
    this.#shown = JSON.stringify(profile);
    const box = element("input", { type: "checkbox", role: "switch" });
    box.checked = profile.enabled;
    box.addEventListener("change", () => this.#switch(box));
    const groups = (profile.enabled ? HEADINGS : []).map((heading) =>
      this.#group(
        words.heading[heading],
        profile.facts.filter((fact) => fact.heading === heading),
      ),
    );
    this.#node.replaceChildren(
      lead(words.profile.text),
      element("label", { class: "memory-switch" }, box, words.profile.switch),
      ...groups,
    );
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

  #fact(fact) {
    const { key, value, quote, cites } = fact;
    const label = nameFor(words.fact, key);
    const shown = Object.hasOwn(words.fact_value, value) ? words.fact_value[value] : value;
    return element(
      "li",
      { class: "fact" },
      element("small", {}, label),
      element("strong", { dir: "auto" }, shown),
      quote
        ? element("q", { dir: "auto" }, quote)
        : element("small", {}, fill(words.profile.cites, { cites: cites.join(", ") })),
      iconButton("trash", fill(words.profile.forget, { fact: label }), () =>
        this.#forget(fact, label),
      ),
    );
  }
}

function lead(text) {
  return element("p", { class: "panel-lead" }, text);
}
