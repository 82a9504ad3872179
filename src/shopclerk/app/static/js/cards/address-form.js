/** An address in separate fields, so that nobody has to guess at its parts. */

import { element } from "../dom.js";
import { words } from "../words.js";
import { card } from "./card.js";

const MAX_LINE_LENGTH = 300;
const FIELDS = [
  { name: "line1", autocomplete: "shipping address-line1", required: true, pattern: ".*\\S.*" },
  { name: "line2", autocomplete: "shipping address-line2" },
  { name: "city", autocomplete: "shipping address-level2", required: true },
  { name: "region", autocomplete: "shipping address-level1" },
  { name: "postal_code", autocomplete: "shipping postal-code" },
  { name: "country", autocomplete: "shipping country-name" },
];

export function addressForm(answer) {
  const fields = element(
    "fieldset",
    { class: "address-fields" },
    FIELDS.map(field),
    element("button", { class: "button primary" }, words.address.submit),
  );
  const onsubmit = (event) => {
    event.preventDefault();
    const parts = [...new FormData(event.target)].map(([name, value]) => [name, value.trim()]);
    const address = Object.fromEntries(parts);
    answer(Object.values(address).filter(Boolean).join(", "), { address });
  };
  const node = card(
    { kind: "address", symbol: "pin", title: words.address.title },
    element("form", { onsubmit }, fields),
  );
  return {
    node,
    // Hidden and not removed, so that a send that fails brings it back filled in.
    refresh({ isLocked, isAnswered }) {
      node.hidden = isAnswered;
      fields.disabled = isLocked;
    },
  };
}

function field(attributes) {
  return element(
    "label",
    { class: `field ${attributes.name}` },
    words.address[attributes.name],
    element("input", { ...attributes, maxlength: MAX_LINE_LENGTH }),
  );
}
