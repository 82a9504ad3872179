/** What a reload keeps. Where the browser blocks storage, it lasts until the reload instead. */

const PREFIX = "shopclerk.";
const inMemory = new Map();
let passOn = null;

/** Starts from those values, and leaves storing to `onChange(key, value)`. Gives the live map. */
export function keepElsewhere(values, onChange) {
  for (const [key, value] of Object.entries(values)) inMemory.set(key, value);
  passOn = onChange;
  return inMemory;
}

export function recall(key) {
  try {
    if (!passOn) return sessionStorage.getItem(PREFIX + key);
  } catch {
    // It is in memory, then.
  }
  return inMemory.get(key) ?? null;
}

/** Null forgets the key. */
export function keep(key, value) {
  if (value === recall(key)) return;
  inMemory.set(key, value);
  if (passOn) return passOn(key, value);
  try {
    if (value === null) sessionStorage.removeItem(PREFIX + key);
    else sessionStorage.setItem(PREFIX + key, value);
  } catch {
    // It is in memory at least.
  }
}
