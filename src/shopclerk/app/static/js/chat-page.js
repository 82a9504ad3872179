/** The customer's chat: finds its parts, and connects them. Its page or its frame starts it. */

import { Api } from "./api.js";
import { Composer } from "./composer.js";
import { Conversation } from "./conversation.js";
import { Notice } from "./notice.js";
import { Drawer } from "./panels/drawer.js";
import { History } from "./panels/history.js";
import { Profile } from "./panels/profile.js";
import { keep, recall } from "./tab-storage.js";
import { currentVisitor, signOut } from "./visitor.js";
import { welcome } from "./welcome.js";
import { words } from "./words.js";

const part = (id) => document.getElementById(id);
const { persona, maxLength, customers } = part("chat").dataset;
const demoCustomers = JSON.parse(customers);
const isWidget = "isWidget" in part("chat").dataset;

/** Tells of a "change" in the conversation, and that the token has "expired". */
export const news = new EventTarget();
export let visitor;
export let conversation;
let api;
let isShown = !isWidget;

const drawer = new Drawer(part("drawer"));
export const composer = new Composer(part("composer"), send);
const notice = new Notice(part("notice"), {
  maxLength: Number(maxLength),
  isWidget,
  onDismiss: restFocus,
});
const profile = new Profile(part("facts"), { onForgotten: announce, onFailure: fail });
const earlier = new History(part("history"), part("ask-delete"), {
  onOpen: switchTo,
  onDeleted(id) {
    if (id === conversation.id) open(null);
    part("new-conversation").focus();
    announce(words.history.deleted);
  },
  onFailure: fail,
});

export function greetVisitor() {
  const before = visitor;
  visitor = currentVisitor(demoCustomers);
  if (visitor.token && before?.token && visitor.key === before.key) {
    api.token = visitor.token;
    return;
  }
  api = new Api(visitor, { hasCookies: !isWidget });
  notice.clear();
  showVisitor();
  earlier.showFor(api);
  profile.showFor(visitor.isGuest ? null : api);
  open(recall(`conversation.${visitor.key}`));
}

function showVisitor() {
  const canPick = Boolean(part("picker")) && !visitor.token;
  if (part("picker")) {
    part("picker").hidden = !canPick;
    part("customer").value = visitor.userId ?? "";
  }
  part("standing").hidden = canPick;
  part("standing").textContent = visitor.isGuest ? words.visitor.as_guest : words.visitor.signed_in;
  part("open-profile").hidden = isWidget && Boolean(visitor.isGuest);
}

/** Null opens an empty conversation. */
function open(id) {
  conversation?.close();
  announce("");
  conversation = new Conversation({
    api,
    id,
    persona,
    onAnswer: sendForControl,
    listeners: {
      onStart: noteCurrent,
      onBusy: (isBusy) => (composer.isBusy = isBusy),
      onReply(text) {
        announce(text);
        earlier.refresh();
      },
      onChange: showChange,
      onFailure: fail,
      onGone(error) {
        open(null);
        earlier.refresh();
        notice.explain(error);
      },
    },
  });
  noteCurrent(id);
  composer.isBusy = false;
  const greeting = welcome(visitor, persona, sendForControl);
  part("scroller").replaceChildren(conversation.transcript.node, greeting);
  showChange();
  conversation.load();
}

function showChange() {
  const { handOff } = conversation;
  if (part("chat").dataset.handOff !== (handOff ?? "")) {
    part("chat").dataset.handOff = handOff ?? "";
    conversation.transcript.keepInView(() => {
      part("hand-off").textContent = words.hand_off[handOff] ?? "";
    });
  }
  markSeen();
  news.dispatchEvent(new Event("change"));
}

/** The widget's frame goes on listening while it is closed. */
export function setShown(isOpen) {
  isShown = isOpen;
  markSeen();
}

function markSeen() {
  if (isShown && !document.hidden) conversation?.markSeen();
}

function noteCurrent(id) {
  keep(`conversation.${visitor.key}`, id);
  earlier.mark(id);
}

function switchTo(id) {
  drawer.close();
  notice.clear();
  open(id);
  earlier.refresh();
  restFocus();
}

async function send(text, extras) {
  notice.clear();
  const wasAnswered = await conversation.send(text, extras);
  if (wasAnswered) profile.expectNews();
  return wasAnswered;
}

/** For a suggestion, a choice or a form, which is about to vanish with the focus in it. */
function sendForControl(text, extras) {
  if (conversation.isBusy) return;
  restFocus();
  send(text, extras);
}

function fail(error, message) {
  if (error.status === 401 && visitor.token) {
    signOut();
    greetVisitor();
    news.dispatchEvent(new Event("expired"));
  }
  drawer.close();
  notice.explain(error, message);
}

/** On a touch screen, focus in the message box would raise the keyboard over the reply. */
export function restFocus() {
  if (matchMedia("(pointer: coarse)").matches) part("scroller").focus({ preventScroll: true });
  else composer.focus();
}

/** Screen readers hear a reply once, when it is whole. */
function announce(text) {
  part("announcer").replaceChildren(text);
}

drawer.offer(part("sidebar"), part("open-sidebar"));
drawer.offer(part("profile"), part("open-profile"));

document.addEventListener("visibilitychange", markSeen);
part("skip").addEventListener("click", () => composer.focus());
part("new-conversation").addEventListener("click", () => switchTo(null));
