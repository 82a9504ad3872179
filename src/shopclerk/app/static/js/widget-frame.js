/** Starts the chat inside the widget's frame, and speaks with the script on the shop's page. */

import { keepElsewhere, keep, recall } from "./tab-storage.js";
import { takeToken } from "./visitor.js";

const HOUR_MS = 3600 * 1000;

// Only a page on one of the shop's origins can be the parent: the frame's policy sees to that.
const greeting = await new Promise((resolve) => {
  window.addEventListener("message", (event) => {
    if (event.source === window.parent && event.ports.length) resolve(event);
  });
});
const [port] = greeting.ports;
const tell = (type, details) => port.postMessage({ type, ...details });
let { isOpen } = greeting.data;

// The shop gives the token anew on each page, so that signing out there signs out here.
const kept = keepElsewhere(greeting.data.kept, (key, value) => {
  if (key !== "token") tell("keep", { key, value });
});
takeToken(greeting.data.token);

const chat = await import("./chat-page.js");

function noteNews() {
  const { conversation, visitor } = chat;
  const { transcript, handOff } = conversation;
  if (isOpen && transcript.latestId) keep(`seen.${visitor.key}`, transcript.latestId);
  const unread = tellUnread();
  // The shop's later pages load this frame unasked only while a reply is likely.
  if (!conversation.id) keep("listenUntil", null);
  if (!transcript.latestTime) return;
  const hours = handOff || unread ? 30 * 24 : 1;
  keep("listenUntil", Date.parse(transcript.latestTime) + hours * HOUR_MS);
}

function tellUnread() {
  const count = chat.conversation.transcript.repliesAfter(recall(`seen.${chat.visitor.key}`) ?? 0);
  tell("unread", { count });
  return count;
}

const handlers = {
  shown(message) {
    isOpen = message.isOpen;
    chat.setShown(isOpen);
    noteNews();
  },
  focus: chat.restFocus,
  token({ token }) {
    takeToken(token);
    if (!token) chat.composer.clear();
    chat.greetVisitor();
  },
  /** Another tab has read something. */
  kept(message) {
    const key = `seen.${chat.visitor.key}`;
    kept.set(key, message.kept[key]);
    tellUnread();
  },
};

chat.news.addEventListener("change", noteNews);
chat.news.addEventListener("expired", () => tell("expired"));
document.getElementById("close-widget").addEventListener("click", () => tell("close"));
document.addEventListener("keydown", ({ key, isComposing }) => {
  if (key === "Escape" && !isComposing && !document.querySelector("dialog[open]")) tell("close");
});

chat.setShown(isOpen);
chat.greetVisitor();
port.onmessage = ({ data }) => handlers[data.type](data);
tell("ready");
