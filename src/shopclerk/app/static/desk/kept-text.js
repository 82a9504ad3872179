/**
 * Keeps what is typed in a `data-kept` box for as long as the tab lives, or until it is sent.
 * The form's `draft_id` stays with the text. By it the server knows a request that is sent again.
 */

import { newKey } from "../js/attempt.js";

const keyOf = (box) => `desk:${location.pathname}:${box.name}`;

export function keepTypedText() {
  document.getElementById("sign-out")?.addEventListener("submit", () => sessionStorage.clear());
  for (const box of document.querySelectorAll("textarea[data-kept]")) {
    const kept = JSON.parse(sessionStorage.getItem(keyOf(box)));
    if (kept) {
      box.value = kept.text;
      // A private note must not come back as a reply.
      if (kept.kind) box.form.elements.kind.value = kept.kind;
      if (kept.draftId) box.form.elements.draft_id.value = kept.draftId;
    }
    box.form.addEventListener("input", () => keep(box));
    box.form.addEventListener("sent", ({ detail: fields }) => {
      // What was typed while it was on its way stays.
      const sent = fields.get(box.name);
      if (box.value.startsWith(sent)) box.value = box.value.slice(sent.length);
      startDraft(box);
      keep(box);
    });
  }
}

export function keep(box) {
  const { kind, draft_id: draftId } = box.form.elements;
  const kept = { text: box.value, kind: kind?.value, draftId: draftId?.value };
  if (box.value) return sessionStorage.setItem(keyOf(box), JSON.stringify(kept));
  sessionStorage.removeItem(keyOf(box));
  startDraft(box);
}

function startDraft({ form }) {
  if (form.elements.draft_id) form.elements.draft_id.value = newKey();
}
