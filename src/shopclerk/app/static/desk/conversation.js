/** A conversation's page: the composer, and a thread that follows its newest message. */

import { showProblem } from "./forms.js";
import { keep } from "./kept-text.js";
import { refresh } from "./live.js";
import { request } from "./server.js";

const NEAR_THE_END = 80;
// Safari ends the composition before it reports the Enter that did so, and gives it this code.
const INPUT_METHOD_KEY = 229;

const thread = document.getElementById("thread");
const form = document.getElementById("composer");
const box = form.elements.text;
const draftButton = document.getElementById("draft");
const hasKeyboard = matchMedia("(pointer: fine)").matches;
let follows = true;

const scrollToEnd = () => thread.scrollTo(0, thread.scrollHeight);

thread.addEventListener("scroll", () => {
  follows = thread.scrollHeight - thread.scrollTop - thread.clientHeight < NEAR_THE_END;
});
document.addEventListener("refresh", () => follows && scrollToEnd());
new ResizeObserver(() => follows && scrollToEnd()).observe(thread);

box.addEventListener("keydown", (event) => {
  const isComposing = event.isComposing || event.keyCode === INPUT_METHOD_KEY;
  if (event.key !== "Enter" || event.shiftKey || isComposing || !hasKeyboard) return;
  event.preventDefault();
  if (box.value.trim()) form.requestSubmit();
});

form.addEventListener("sent", (event) => {
  event.preventDefault();
  follows = true;
  // If this fails, the next regular refresh shows the message, or says what is wrong.
  refresh().catch(() => {});
});

draftButton.addEventListener("click", async () => {
  showProblem(form, "");
  draftButton.disabled = true;
  try {
    const { text } = await (await request(form.dataset.draft, { method: "POST" })).json();
    if (!box.value.trim()) form.elements.kind.value = "reply";
    box.value = [box.value.trim(), text].filter(Boolean).join("\n\n");
    keep(box);
    box.focus();
  } catch (error) {
    showProblem(form, error.message);
  }
  draftButton.disabled = false;
});

if (hasKeyboard) box.focus({ preventScroll: true });
