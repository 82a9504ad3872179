/** Tells the customer what went wrong, and what to do about it. */

import { UNREACHABLE } from "./api.js";
import { element, icon, iconButton } from "./dom.js";
import { fill, language, words } from "./words.js";

const DEFAULT_WAIT_SECONDS = 60;

export class Notice {
  #region;
  #maxLength;
  #isWidget;
  #onDismiss;

  constructor(region, { maxLength, isWidget, onDismiss }) {
    this.#region = region;
    this.#maxLength = maxLength;
    this.#isWidget = isWidget;
    this.#onDismiss = onDismiss;
  }

  /** `message` is the text that could not be sent, when that is what failed. */
  explain(error, message = "") {
    const dismiss = () => {
      this.clear();
      this.#onDismiss();
    };
    this.#region.replaceChildren(
      element(
        "div",
        { class: "notice" },
        icon("alert"),
        element("p", {}, this.#sentenceFor(error, message)),
        iconButton("close", words.page.close, dismiss),
      ),
    );
  }

  clear() {
    this.#region.replaceChildren();
  }

  #sentenceFor({ status, retryAfter }, message) {
    const { problem } = words;
    if ([...message].length > this.#maxLength) {
      return fill(problem.too_long, { limit: this.#maxLength.toLocaleString(language) });
    }
    const sentences = {
      [UNREACHABLE]: problem.offline,
      401: this.#isWidget ? problem.signed_out_here : problem.signed_out,
      404: problem.gone,
      409: problem.busy,
      422: problem.invalid,
      429: fill(problem.too_fast, { seconds: retryAfter ?? DEFAULT_WAIT_SECONDS }),
    };
    return sentences[status] ?? problem.unknown;
  }
}
