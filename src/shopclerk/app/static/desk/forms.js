/** Sends forms without leaving the page, so that a refusal costs nothing that was typed. */

import { element } from "../js/dom.js";
import { pageOf, request } from "./server.js";

export function sendForms() {
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || form.method !== "post" || "native" in form.dataset) return;
    event.preventDefault();
    if (form.ariaBusy !== "true") send(form, event.submitter);
  });
  // The back button can restore a page just as it was left, in the middle of sending.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  document.addEventListener("change", ({ target }) => {
    if (target.matches(".search select")) target.form.requestSubmit();
  });
}

export function showProblem(form, text) {
  form.querySelector(".problem")?.remove();
  if (!text) return;
  const problem = element("p", { class: "callout problem", "data-tone": "bad", role: "alert" }, text);
  form.append(problem);
  problem.scrollIntoView({ block: "nearest" });
}

/** A page that wants to stay where it is cancels the form's `sent` event. */
async function send(form, submitter) {
  const question = submitter?.dataset.confirm ?? form.dataset.confirm;
  if (question && !(await confirmed(question, submitter?.textContent.trim() || "Yes"))) return;
  const url = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const fields = new FormData(form, submitter);
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  showProblem(form, "");
  form.ariaBusy = "true";
  try {
    const response = await request(url, { method: "POST", body });
    const sent = new CustomEvent("sent", { cancelable: true, detail: fields });
    if (form.dispatchEvent(sent) && (await follow(response))) return;
  } catch (error) {
    showProblem(form, error.message);
  }
  form.ariaBusy = null;
}

/** Says whether the page is being left. */
async function follow(response) {
  const next = response.headers.get("X-Desk-Location");
  if (next === null) {
    const page = await pageOf(response);
    document.querySelector("main").replaceWith(page.querySelector("main"));
    return false;
  }
  const staysHere = new URL(next, location.href).href.split("#")[0] === location.href.split("#")[0];
  if (staysHere) location.reload();
  else location.assign(next);
  return true;
}

function confirmed(question, answer) {
  const dialog = document.getElementById("ask");
  dialog.querySelector("p").textContent = question;
  dialog.querySelector('[value="yes"]').textContent = answer;
  dialog.returnValue = "no";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}
