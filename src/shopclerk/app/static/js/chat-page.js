/** The customer's chat page: finds its parts, and connects them. */

import { Api } from "./api.js";
import { Composer } from "./composer.js";
import { Conversation } from "./conversation.js";
import { Notice } from "./notice.js";
import { Drawer } from "./panels/drawer.js";
import { History } from "./panels/history.js";
import { Profile } from "./panels/profile.js";
import { offerLanguages, offerTheme } from "./preferences.js";
import { keep, recall } from "./tab-storage.js";
import { chooseDemoCustomer, currentVisitor, signOut, takeTokenFromLink } from "./visitor.js";
import { welcome } from "./welcome.js";
import { words } from "./words.js";

const part = (id) => document.getElementById(id);
const { persona, maxLength, customers } = part("chat").dataset;
const demoCustomers = JSON.parse(customers);

let visitor;
let api;
let conversation;

const drawer = new Drawer(part("drawer"));
const composer = new Composer(part("composer"), send);
const notice = new Notice(part("notice"), { maxLength: Number(maxLength), onDismiss: restFocus });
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

function greetVisitor() {
  visitor = currentVisitor(demoCustomers);
  api = new Api(visitor);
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
  conversation.load();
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
  }
  drawer.close();
  notice.explain(error, message);
}

/** On a touch screen, focus in the message box would raise the keyboard over the reply. */
function restFocus() {
  if (matchMedia("(pointer: coarse)").matches) part("scroller").focus({ preventScroll: true });
  else composer.focus();
}

/** Screen readers hear a reply once, when it is whole. */
function announce(text) {
  part("announcer").replaceChildren(text);
}

drawer.offer(part("sidebar"), part("open-sidebar"));
drawer.offer(part("profile"), part("open-profile"));
offerTheme(part("theme"));
if (part("language")) offerLanguages(part("language"));

part("skip").addEventListener("click", () => composer.focus());
part("new-conversation").addEventListener("click", () => switchTo(null));
part("customer")?.addEventListener("change", ({ target }) => {
  chooseDemoCustomer(target.value);
  greetVisitor();
});
window.addEventListener("hashchange", () => {
  if (takeTokenFromLink()) greetVisitor();
});

takeTokenFromLink();
greetVisitor();
if (matchMedia("(pointer: fine)").matches) composer.focus();
