/** Keeps what is typed in a `data-kept` box for as long as the tab lives, or until it is sent. */

const keyOf = (box) => `desk:${location.pathname}:${box.name}`;

export function keepTypedText() {
  document.getElementById("sign-out")?.addEventListener("submit", () => sessionStorage.clear());
  for (const box of document.querySelectorAll("textarea[data-kept]")) {
    const kept = JSON.parse(sessionStorage.getItem(keyOf(box)));
    if (kept) {
      box.value = kept.text;
      // A private note must not come back as a reply.
      if (kept.kind) box.form.elements.kind.value = kept.kind;
    }
    box.form.addEventListener("input", () => keep(box));
    box.form.addEventListener("sent", ({ detail: fields }) => {
      // What was typed while it was on its way stays.
      const sent = fields.get(box.name);
      if (box.value.startsWith(sent)) box.value = box.value.slice(sent.length);
      keep(box);
    });
  }
}

export function keep(box) {
  const kept = { text: box.value, kind: box.form.elements.kind?.value };
  if (box.value) sessionStorage.setItem(keyOf(box), JSON.stringify(kept));
  else sessionStorage.removeItem(keyOf(box));
}
