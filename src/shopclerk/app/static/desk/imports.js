/** Shows the result under the form, so that a file that was checked is still chosen to import. */

import { showProblem } from "./forms.js";
import { pageOf, request } from "./server.js";

const form = document.getElementById("upload");
const result = document.getElementById("result");
const working = document.getElementById("working");

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  const body = new FormData(form, event.submitter);
  showProblem(form, "");
  result.replaceChildren();
  form.ariaBusy = "true";
  working.textContent = "Working. A large file can take a minute.";
  try {
    await requireUnchanged(body.get("file"));
    const page = await pageOf(await request(form.getAttribute("action"), { method: "POST", body }));
    result.replaceChildren(...page.getElementById("result").children);
    form.querySelector("details").open ||= page.querySelector("#upload details").open;
    result.focus();
  } catch (error) {
    showProblem(form, error.message);
  }
  form.ariaBusy = null;
  working.textContent = "";
});

/** A browser will not send a file that was saved again after it was chosen. */
function requireUnchanged(file) {
  const changed = new Error("The file has changed since you chose it. Choose it again.");
  return file.slice(0, 1).arrayBuffer().catch(() => Promise.reject(changed));
}
