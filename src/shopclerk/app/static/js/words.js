/** The page's words, dates and amounts, in the page's language. */

export const language = document.documentElement.lang;
export const words = JSON.parse(document.body.dataset.words);

// Replies give times in the shop's zone, and the cards beside them must agree.
const { timeZone } = document.body.dataset;

export function fill(template, values) {
  return template.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** For keywords from the server, which the page's words may not know. */
export function nameFor(section, keyword) {
  return Object.hasOwn(section, keyword) ? section[keyword] : keyword.replaceAll("_", " ");
}

/** The amount is a decimal string, which Intl formats without rounding it to a float. */
export function money(amount, currency) {
  return new Intl.NumberFormat(language, { style: "currency", currency }).format(amount);
}

export function day(iso) {
  // A bare date is parsed as midnight UTC, which is the day before in the Americas.
  const zone = iso.includes("T") ? timeZone : "UTC";
  return new Date(iso).toLocaleDateString(language, { dateStyle: "medium", timeZone: zone });
}

export function moment(iso) {
  const parts = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" };
  return new Date(iso).toLocaleString(language, { ...parts, timeZone });
}

/** By the visitor's own clock: the time for today, and otherwise the date. */
export function recently(iso) {
  const then = new Date(iso);
  const isToday = then.toDateString() === new Date().toDateString();
  return then.toLocaleString(language, isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
}
