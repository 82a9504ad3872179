/** Carries a guest's identity in a header, for a frame that may be denied cookies. */

import { keep, recall } from "./tab-storage.js";

const HEADER = "X-Guest-Pass";
let firstAnswer = null;

export async function fetchWithPass(url, request) {
  // Two requests that both came without a pass would be two guests.
  if (firstAnswer) await firstAnswer;
  request.headers.set(HEADER, recall("guest") ?? "new");
  const answer = fetch(url, request).then((response) => {
    keep("guest", response.headers.get(HEADER) ?? recall("guest"));
    return response;
  });
  firstAnswer ??= answer.catch(() => {});
  return answer;
}
