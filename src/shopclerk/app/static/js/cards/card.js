/** The parts that cards share. */

import { element, icon } from "../dom.js";
import { moment } from "../words.js";

export function card({ kind, symbol, title, subtitle, status }, ...sections) {
  const header = element(
    "header",
    {},
    element("span", { class: "card-symbol" }, icon(symbol)),
    element(
      "div",
      { class: "card-title" },
      element("h3", {}, title),
      subtitle && element("p", {}, subtitle),
    ),
    status,
  );
  return element("article", { class: `card ${kind}`, "aria-label": title }, header, ...sections);
}

/** The tone is "good", "waiting", "bad" or "neutral". */
export function badge(text, tone = "neutral") {
  return element("span", { class: "badge", "data-tone": tone }, text);
}

/** Events are `{time, text, detail}`, and the latest is shown first. */
export function timeline(events) {
  const latestFirst = events.toSorted((a, b) => Date.parse(b.time) - Date.parse(a.time));
  const entries = latestFirst.map(({ time, text, detail }) =>
    element(
      "li",
      {},
      element("p", { dir: "auto" }, text),
      element(
        "small",
        {},
        element("time", { datetime: time }, moment(time)),
        detail && ` · ${detail}`,
      ),
    ),
  );
  return entries.length > 0 && element("ol", { class: "timeline" }, entries);
}

/** Rows are `[term, value]`. Those with no value are left out. */
export function terms(kind, rows) {
  const pairs = rows
    .filter(([, value]) => value)
    .map(([term, value]) => element("div", {}, element("dt", {}, term), element("dd", {}, value)));
  return element("dl", { class: kind }, pairs);
}
