/** A ticket with its history. */

import { element } from "../dom.js";
import { fill, nameFor, words } from "../words.js";
import { badge, card, timeline } from "./card.js";

export function ticketCard(ticket) {
  const events = ticket.timeline.map(({ time, text, author }) => ({
    time,
    text,
    detail: /^(customer|guest)\b/.test(author) ? words.chat.you : words.ticket.staff,
  }));
  const tone = ticket.status === "resolved" ? "good" : "waiting";
  return card(
    {
      kind: "ticket",
      symbol: "ticket",
      title: ticket.subject,
      subtitle: fill(words.ticket.title, { ticket: ticket.id }),
      status: badge(nameFor(words.ticket, ticket.status), tone),
    },
    element("section", {}, timeline(events)),
  );
}
