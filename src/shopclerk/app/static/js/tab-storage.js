/** What a reload keeps. Where the browser blocks storage, it lasts until the reload instead. */

const PREFIX = "shopclerk.";
const unsaved = new Map();

export function recall(key) {
  try {
    return sessionStorage.getItem(PREFIX + key);
  } catch {
    return unsaved.get(key) ?? null;
  }
}

/** Null forgets the key. */
export function keep(key, value) {
  try {
    if (value === null) sessionStorage.removeItem(PREFIX + key);
    else sessionStorage.setItem(PREFIX + key, value);
  } catch {
    unsaved.set(key, value);
  }
}
