/** Who is chatting: the holder of the shop's token, one of the demo's customers, or a guest. */

import { keep, recall } from "./tab-storage.js";

/** Moves a token out of the address bar, where it could be bookmarked or shared. */
export function takeTokenFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return false;
  history.replaceState(null, "", location.pathname + location.search);
  takeToken(token);
  return true;
}

export function takeToken(token) {
  // Escaping leaves a JWT as it is, and makes a mangled one fit for a header, to be refused.
  keep("token", token ? encodeURIComponent(token) : null);
}

export function signOut() {
  takeToken(null);
  chooseDemoCustomer("");
}

/** An empty id means a guest. */
export function chooseDemoCustomer(id) {
  keep("customer", id);
}

/** `key` tells apart what is kept for different visitors in one tab. */
export function currentVisitor(demoCustomers) {
  const token = recall("token");
  if (token) return { key: `customer:${subjectOf(token)}`, token };

  const id = recall("customer") ?? demoCustomers[0]?.id;
  const customer = demoCustomers.find((each) => each.id === id);
  if (!customer) return { key: "guest", isGuest: true };
  const { name, suggestions } = customer;
  return { key: `customer:${id}`, userId: id, name, suggestions };
}

/** Unverified: it only lets a renewed token find the same conversation. */
function subjectOf(token) {
  try {
    const payload = token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/");
    return JSON.parse(atob(payload)).sub;
  } catch {
    return "";
  }
}
