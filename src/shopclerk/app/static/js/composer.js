/** The message box. What is typed survives a reload, and comes back when it could not be sent. */

import { keep, recall } from "./tab-storage.js";

// Safari ends a composition before it reports the Enter that did so, and marks it only with this.
const COMPOSING_KEY_CODE = 229;

export class Composer {
  #box;
  #sendButton;
  #send;
  #isBusy = false;

  /** `send(text)` resolves to whether the text was answered. */
  constructor(form, send) {
    this.#box = form.elements.message;
    this.#sendButton = form.querySelector("button");
    this.#send = send;
    this.#write(this.#box.value || recall("draft") || "");

    this.#box.addEventListener("input", () => this.#noteChange());
    this.#box.addEventListener("keydown", (event) => {
      const isComposing = event.isComposing || event.keyCode === COMPOSING_KEY_CODE;
      if (event.key !== "Enter" || event.shiftKey || isComposing) return;
      event.preventDefault();
      this.#submit();
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.focus();
      this.#submit();
    });
  }

  set isBusy(isBusy) {
    this.#isBusy = isBusy;
    this.#noteChange();
  }

  focus() {
    this.#box.focus();
  }

  clear() {
    this.#write("");
  }

  get #canSend() {
    return !this.#isBusy && this.#box.value.trim() !== "";
  }

  async #submit() {
    if (!this.#canSend) return;
    const text = this.#box.value.trim();
    this.#write("");
    if (!(await this.#send(text))) {
      this.#write([text, this.#box.value].filter(Boolean).join("\n"));
    }
  }

  #write(text) {
    this.#box.value = text;
    this.#noteChange();
  }

  #noteChange() {
    keep("draft", this.#box.value || null);
    // A button that is really disabled would drop the keyboard's focus.
    this.#sendButton.setAttribute("aria-disabled", !this.#canSend);
    this.#box.style.height = "auto";
    this.#box.style.height = `${this.#box.scrollHeight}px`;
  }
}
