/** How a reply came about: the passages that it cites, and the tools that were called. */

import { badge } from "./cards/card.js";
import { element, icon } from "./dom.js";
import { fill, nameFor, words } from "./words.js";

export function hasFailed(step) {
  return "error" in step.result;
}

export function sourceList(passages) {
  return passages.length > 0 && element("div", { class: "sources" }, passages.map(source));
}

export function stepList({ used_tools: steps = [], message }) {
  const fellBack = message === "fallback";
  if (!steps.length && !fellBack) return null;
  return element(
    "details",
    { class: "steps" },
    element("summary", {}, icon("chevron"), fill(words.workings.steps, { count: steps.length })),
    element("ol", {}, steps.map(step)),
    fellBack && element("p", { class: "steps-note" }, words.workings.fallback),
  );
}

function source({ title, source: file, text }) {
  return element(
    "details",
    { class: "source" },
    element(
      "summary",
      {},
      icon("document"),
      element("span", {}, element("b", {}, words.workings.source), " ", title || file),
    ),
    element("blockquote", { dir: "auto" }, text),
    element("cite", {}, file),
  );
}

function step(call) {
  return element(
    "li",
    {},
    element(
      "p",
      { class: "step-title" },
      nameFor(words.tool, call.name),
      element("code", {}, call.name),
      hasFailed(call) && badge(words.workings.failed, "bad"),
    ),
    listing(words.workings.arguments, call.arguments),
    listing(words.workings.result, call.result),
  );
}

function listing(label, value) {
  return element(
    "figure",
    {},
    element("figcaption", {}, label),
    element("pre", { tabindex: 0 }, JSON.stringify(value, null, 2)),
  );
}
