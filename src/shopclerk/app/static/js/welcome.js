/** What an empty conversation shows: a greeting, and questions to start with. */

import { button, element, icon } from "./dom.js";
import { fill, words } from "./words.js";

export function welcome(visitor, persona, ask) {
  const { name, suggestions = generalSuggestions(visitor) } = visitor;
  const questions = suggestions.map((text) =>
    element(
      "li",
      {},
      button({ class: "suggestion" }, () => ask(text), text, icon("arrow")),
    ),
  );
  return element(
    "div",
    { class: "welcome" },
    element("h2", {}, name ? fill(words.welcome.title_by_name, { name }) : words.welcome.title),
    element("p", {}, fill(words.welcome.text, { persona })),
    element("ul", { "aria-label": words.welcome.suggestions }, questions),
  );
}

function generalSuggestions({ isGuest }) {
  const { my_order, person, return_shipping, delivery_time, payment } = words.suggestion;
  const policies = [return_shipping, delivery_time, payment];
  return isGuest ? [...policies, person] : [my_order, ...policies];
}
