/** A ticket with its history. */

import { element } from "../dom.js";
import { fill, nameFor, words } from "../words.js";
import { badge, card, terms, timeline } from "./card.js";

export function ticketCard(ticket) {
  const events = ticket.timeline.map(({ time, text, author }) => ({
    time,
    text,
    detail: /^(customer|guest)\b/.test(author) ? words.chat.you : words.ticket.staff,
  }));
  const tone = ticket.status === "resolved" ? "good" : "waiting";
  // Only a raised priority is news to the customer.
  const isRaised = ["high", "urgent"].includes(ticket.priority);
  const particulars = [
    [words.ticket.topic, ticket.topic !== "other" && words.topic[ticket.topic]],
    [words.ticket.priority, isRaised && words.ticket[ticket.priority]],
    [words.ticket.assignee, ticket.assignee],
  ];
  return card(
    {
      kind: "ticket",
      symbol: "ticket",
      title: ticket.subject,
      subtitle: fill(words.ticket.title, { ticket: ticket.id }),
      status: badge(nameFor(words.ticket, ticket.status), tone),
    },
    element("section", {}, terms("particulars", particulars), timeline(events)),
  );
}
