/** Shopclerk's REST API, as one visitor. */

import { eventsOf } from "./event-stream.js";
import { fetchWithPass } from "./guest-pass.js";

const ROOT = new URL("../../api/", import.meta.url);

/** The status of a request that got no answer, or only a part of one. */
export const UNREACHABLE = 0;

class ApiError extends Error {
  constructor(status, body = {}, retryAfter = null) {
    super(body.message ?? `The request failed with status ${status}.`);
    this.status = status;
    this.retryAfter = retryAfter;
  }
}

export class Api {
  /** A fresh token of the same customer's can take its place at any time. */
  token;
  #userId;
  #fetch;

  constructor({ token, userId, isGuest }, { hasCookies }) {
    this.token = token;
    this.#userId = userId;
    this.#fetch = isGuest && !hasCookies ? fetchWithPass : fetch.bind(window);
  }

  /** Gives the stored answer, after telling the listeners how it came about. */
  async say(body, key, { onStart, onStep, onDelta }) {
    const response = await this.#request("POST", "chat/stream", { body, key });
    onStart(response.headers.get("X-Conversation-ID"));
    let answer;
    for await (const { event, data } of reaching(eventsOf(response))) {
      if (event === "step") onStep(data);
      if (event === "delta") onDelta(data.text);
      if (event === "done") answer = data;
      if (event === "error") throw new ApiError(data.code, data);
    }
    if (!answer) throw new ApiError(UNREACHABLE);
    return answer;
  }

  /** Yields `{event, data}` for what happens after that message, until the connection ends. */
  async *eventsAfter(conversationId, after, signal) {
    const path = `${sessionPath(conversationId)}/events`;
    const response = await this.#request("GET", path, { query: { after }, signal });
    yield* reaching(eventsOf(response));
  }

  async conversations() {
    return (await this.#json("GET", "chat/sessions")).conversations;
  }

  conversation(conversationId) {
    return this.#json("GET", sessionPath(conversationId));
  }

  /** The server e-mails each reply from staff, unless it is told this in time. */
  async markSeen(conversationId, messageId) {
    const path = `${sessionPath(conversationId)}/seen`;
    await this.#request("PUT", path, { body: { message_id: messageId } });
  }

  /** The rating is "up", "down" or null. */
  async rate(conversationId, messageId, rating) {
    const path = `${sessionPath(conversationId)}/messages/${messageId}/rating`;
    await this.#request("PUT", path, { body: { rating } });
  }

  deleteConversation(conversationId) {
    return this.#json("DELETE", sessionPath(conversationId));
  }

  /** The verdict is "confirm" or "decline". */
  decide(actionId, verdict) {
    return this.#json("POST", `actions/${encodeURIComponent(actionId)}/${verdict}`);
  }

  profile() {
    return this.#json("GET", "profile");
  }

  /** Gives the profile that is left. */
  forget(key, value) {
    return this.#json("DELETE", "profile", { query: { key, value } });
  }

  switchMemory(enabled) {
    return this.#json("PUT", "profile", { body: { enabled } });
  }

  async #json(method, path, options) {
    const response = await this.#request(method, path, options);
    return response.json().catch(unreachable);
  }

  async #request(method, path, { body, key, query, signal } = {}) {
    const url = new URL(path, ROOT);
    url.search = new URLSearchParams(query);
    if (this.#userId) url.searchParams.set("user_id", this.#userId);

    const headers = new Headers();
    if (this.token) headers.set("Authorization", `Bearer ${this.token}`);
    if (body) headers.set("Content-Type", "application/json");
    if (key) headers.set("Idempotency-Key", key);

    const request = { method, headers, signal, body: JSON.stringify(body), cache: "no-store" };
    const response = await this.#fetch(url, request).catch(unreachable);
    if (response.ok) return response;
    // A proxy's error page is not JSON.
    const problem = await response.json().catch(() => ({}));
    throw new ApiError(response.status, problem, response.headers.get("Retry-After"));
  }
}

function sessionPath(conversationId) {
  return `chat/session/${encodeURIComponent(conversationId)}`;
}

function unreachable() {
  throw new ApiError(UNREACHABLE);
}

async function* reaching(events) {
  try {
    yield* events;
  } catch {
    unreachable();
  }
}
