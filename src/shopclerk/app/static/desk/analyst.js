/** Keeps the newest answer in view, and the question box ready for the next. */

const form = document.querySelector(".asking");
const latest = document.getElementById("latest");

// After a reload the browser would go back to where the page was scrolled before the answer came.
history.scrollRestoration = "manual";
if (location.hash === "#latest") latest?.scrollIntoView();

// On a phone, the keyboard would cover the answer.
if (matchMedia("(pointer: fine)").matches) {
  addEventListener("load", () => form.elements.question.focus({ preventScroll: true }));
}

// The questions on offer depend on the data set.
form.elements.dataset.addEventListener("change", ({ target }) => {
  if (!latest && !form.elements.question.value) {
    location.assign(`/staff/analyst?${new URLSearchParams({ dataset: target.value })}`);
  }
});
