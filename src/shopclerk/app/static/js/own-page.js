/** Starts the chat as a page of its own. */

import { composer, greetVisitor } from "./chat-page.js";
import { offerLanguages, offerTheme } from "./preferences.js";
import { chooseDemoCustomer, takeTokenFromLink } from "./visitor.js";

const part = (id) => document.getElementById(id);

offerTheme(part("theme"));
if (part("language")) offerLanguages(part("language"));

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
