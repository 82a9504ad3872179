/** One message: the customer's, the agent's while it is written and when whole, or staff's. */

import { addressForm } from "./cards/address-form.js";
import { choiceButtons } from "./cards/choices.js";
import { ProposalCard } from "./cards/proposal.js";
import { cardsFor } from "./cards/selection.js";
import { element, icon } from "./dom.js";
import { ratingButtons } from "./rating.js";
import { ReplyText } from "./reply-text.js";
import { nameFor, recently, words } from "./words.js";
import { sourceList, stepList } from "./workings.js";

export function customerMessage({ text }) {
  const bubble = element("p", { class: "bubble", dir: "auto" }, text);
  return {
    node: message("from-customer", words.chat.you, bubble),
    rewrite: (stored) => bubble.replaceChildren(stored),
  };
}

export function draftReply(persona) {
  const text = element("p", { class: "provisional", dir: "auto" });
  const doing = element("span", {}, words.chat.working);
  const dots = element("span", { class: "dots" }, element("i"), element("i"), element("i"));
  return {
    node: message("draft", persona, text, element("p", { class: "activity" }, dots, doing)),
    showStep({ name }) {
      // What a model says before it calls a tool is no part of its reply.
      text.replaceChildren();
      doing.replaceChildren(nameFor(words.tool, name));
    },
    write: (delta) => text.append(delta),
  };
}

export function reply(stored, { persona, shownCards, answer, decide, rate }) {
  const workings = stored.workings ?? {};
  const { pending_action: proposal, sources = [], choices = [], form } = workings;

  const text = new ReplyText(stored.html);
  const spoken = text.node.textContent;

  // The text is written for clients with no cards, so it gives up what the cards show.
  const proposalCard = proposal && new ProposalCard(proposal, text.takePreview(proposal), decide);
  text.dropChoices(choices);
  text.dropCitations(sources);

  let question = null;
  if (form === "address") question = addressForm(answer);
  else if (choices.length) question = choiceButtons(choices, answer);

  const node = message(
    "from-shop",
    persona,
    text.node,
    ...cardsFor(stored, shownCards),
    sourceList(sources),
    proposalCard?.node,
    question?.node,
    element(
      "footer",
      { class: "reply-foot" },
      stepList(workings),
      ratingButtons(stored.rating, (rating) => rate(stored.id, rating)),
    ),
  );
  return { node, spoken, proposalCard, question };
}

export function staffReply({ author, text: typed, html, created_at: time }) {
  const text = new ReplyText(html);
  const name = author || words.ticket.staff;
  const details = [author && words.ticket.staff, recently(time)].filter(Boolean).join(" · ");
  const byline = element("h2", {}, icon("person"), name, " ", element("small", {}, details));
  return {
    node: element("li", { class: "message from-staff" }, byline, text.node),
    spoken: `${name}: ${typed}`,
  };
}

function message(kind, speaker, ...parts) {
  const label = element("h2", { class: "visually-hidden" }, speaker);
  return element("li", { class: `message ${kind}` }, label, parts);
}
