/** Keeps the page current: its `data-live` regions, and the counts in the navigation. */

import { element } from "../js/dom.js";
import { pageOf, request } from "./server.js";

const REGIONS_EVERY_MS = 2000;
const COUNTS_EVERY_MS = 10000;

const title = document.title;
const notice = document.getElementById("offline");
/** Each part's HTML as the server last sent it, before anyone unfolded something in it. */
const sent = new WeakMap();
let latestRefresh = 0;

export function keepCurrent() {
  const regions = document.querySelectorAll("[data-live]");
  for (const region of regions) {
    for (const part of region.children) sent.set(part, part.outerHTML);
  }
  if (regions.length) repeat(() => document.hidden || refresh(), REGIONS_EVERY_MS);
  if (document.getElementById("navigation")) repeat(refreshCounts, COUNTS_EVERY_MS);
  showCountInTitle();
}

/** Fetches this page again. The document gets a `refresh` event if anything has changed. */
export async function refresh() {
  const number = ++latestRefresh;
  const page = await pageOf(await request(location.href));
  if (number !== latestRefresh) return;
  let hasChanged = false;
  for (const region of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(region.id);
    if (fresh && patch(region, fresh)) hasChanged = true;
  }
  if (!hasChanged) return;
  document.dispatchEvent(new Event("refresh"));
  await refreshCounts();
}

/** Parts that have not changed stay in place, with their focus, selection and open folds. */
function patch(region, fresh) {
  const wanted = [...fresh.children];
  const sources = wanted.map((part) => part.outerHTML);
  const stale = [...region.children].filter((part) => !sources.includes(sent.get(part)));
  for (const part of stale) part.remove();
  const added = wanted.filter((part, place) => {
    const present = region.children[place] ?? null;
    if (sent.get(present) === sources[place]) return false;
    sent.set(part, sources[place]);
    region.insertBefore(part, present);
    return true;
  });
  while (region.children.length > wanted.length) region.lastElementChild.remove();
  return stale.length + added.length > 0;
}

async function refreshCounts() {
  const counts = await (await request("/staff/counts")).json();
  for (const link of document.querySelectorAll("#navigation a")) {
    link.querySelector(".count")?.remove();
    const count = counts[link.pathname];
    if (count) link.append(element("span", { class: "count" }, count < 1000 ? `${count}` : "999+"));
  }
  showCountInTitle();
}

/** So that a desk in a background tab still shows that customers are waiting. */
function showCountInTitle() {
  const waiting = document.querySelector('#navigation a[href="/staff/inbox"] .count')?.textContent;
  document.title = waiting ? `(${waiting}) ${title}` : title;
}

function repeat(task, milliseconds) {
  setTimeout(async () => {
    try {
      await task();
      notice.hidden = true;
    } catch (error) {
      notice.textContent = `This page is not being updated. ${error.message}`;
      notice.hidden = false;
    }
    repeat(task, milliseconds);
  }, milliseconds);
}
