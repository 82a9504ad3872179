/** Thumbs up and down under a reply. Pressing the chosen one again takes it back. */

import { element, iconButton } from "./dom.js";
import { words } from "./words.js";

/** `save(rating)` resolves to whether it was stored. */
export function ratingButtons(initial, save) {
  let stored = initial ?? null;
  let shown = stored;
  let saving = Promise.resolve();

  const buttons = ["up", "down"].map((rating) => {
    const thumb = iconButton(`thumb-${rating}`, words.rating[rating], () => choose(rating));
    thumb.value = rating;
    return thumb;
  });

  function show(rating) {
    shown = rating;
    for (const thumb of buttons) thumb.setAttribute("aria-pressed", thumb.value === rating);
  }

  function choose(pressed) {
    const rating = pressed === shown ? null : pressed;
    show(rating);
    // One after the other, so that the last press is the one that stays.
    saving = saving.then(async () => {
      if (await save(rating)) stored = rating;
      else if (shown === rating) show(stored);
    });
  }

  show(stored);
  return element("div", { class: "rating", role: "group", "aria-label": words.rating.ask }, buttons);
}
