/** Requests to the desk's own pages. */

const TOKEN = document.querySelector('meta[name="csrf-token"]').content;

/** With these, a failure's body is one plain sentence. */
const HEADERS = { "X-CSRF-Token": TOKEN, "X-Desk-Script": "1" };

const UNREACHABLE = "The server cannot be reached.";

/** Gives the response, or throws an error whose message is fit to show. */
export async function request(url, options = {}) {
  const response = await fetch(url, { ...options, headers: { ...HEADERS, ...options.headers } })
    .catch(() => Promise.reject(new Error(UNREACHABLE)));
  if (response.ok) return response;
  const isOurs = response.headers.get("Content-Type")?.startsWith("text/plain");
  throw new Error(isOurs ? await response.text() : `The server answered ${response.status}.`);
}

// The page's policy lets this one name make HTML from text. Only the server's own pages pass here.
const policy = window.trustedTypes?.createPolicy("reply", { createHTML: (html) => html });

export async function pageOf(response) {
  const html = await response.text();
  return new DOMParser().parseFromString(policy?.createHTML(html) ?? html, "text/html");
}
