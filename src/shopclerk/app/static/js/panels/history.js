/** The visitor's earlier conversations. */

import { button, element, iconButton } from "../dom.js";
import { fill, recently, words } from "../words.js";

export class History {
  #list;
  #question;
  #listeners;
  #api = null;
  #currentId = null;
  #shown = "";
  #requests = 0;

  /** The listeners are `onOpen(id)`, `onDeleted(id)` and `onFailure(error)`. */
  constructor(list, question, listeners) {
    this.#list = list;
    this.#question = question;
    this.#listeners = listeners;
  }

  showFor(api) {
    this.#api = api;
    this.#show([]);
    this.refresh();
  }

  async refresh() {
    const request = ++this.#requests;
    try {
      const conversations = await this.#api.conversations();
      if (request === this.#requests) this.#show(conversations);
    } catch (error) {
      if (request === this.#requests) this.#listeners.onFailure(error);
    }
  }

  mark(currentId) {
    this.#currentId = currentId;
    for (const opener of this.#list.querySelectorAll(".history-entry")) {
      opener.setAttribute("aria-current", opener.value === currentId);
    }
  }

  #show(conversations) {
    // A conversation gets its title with its first stored turn.
    const titled = conversations.filter(({ title }) => title);
    // Drawing the same list again would take the keyboard's focus away.
    if (JSON.stringify(titled) === this.#shown) return;
    this.#shown = JSON.stringify(titled);
    this.#list.replaceChildren(...titled.map((conversation) => this.#entry(conversation)));
    this.mark(this.#currentId);
  }

  #entry({ conversation_id: id, title, updated_at: time }) {
    return element(
      "li",
      {},
      button(
        { class: "history-entry", value: id },
        () => this.#listeners.onOpen(id),
        element("span", { dir: "auto" }, title),
        element("time", { datetime: time }, recently(time)),
      ),
      iconButton("trash", fill(words.history.delete, { title }), () => this.#delete(id)),
    );
  }

  async #delete(id) {
    if (!(await this.#isMeant())) return;
    try {
      await this.#api.deleteConversation(id);
    } catch (error) {
      if (error.status !== 404) return this.#listeners.onFailure(error);
    }
    this.#listeners.onDeleted(id);
    await this.refresh();
  }

  #isMeant() {
    const question = this.#question;
    question.returnValue = "";
    question.showModal();
    return new Promise((resolve) => {
      question.onclose = () => resolve(question.returnValue === "delete");
    });
  }
}
