/** A question's possible answers. Each button sends its label as the customer's message. */

import { button, element } from "../dom.js";
import { words } from "../words.js";

export function choiceButtons(labels, answer) {
  const node = element(
    "fieldset",
    { class: "choices", "aria-label": words.chat.choices },
    labels.map((label) => button({ class: "button choice" }, () => answer(label), label)),
  );
  return {
    node,
    refresh({ isLocked, isAnswered }) {
      node.disabled = isLocked || isAnswered;
    },
  };
}
