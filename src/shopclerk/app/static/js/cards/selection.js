/** Which of a reply's tool results deserve a card. */

import { hasFailed } from "../workings.js";
import { orderCard, parcelCard } from "./order.js";
import { ticketCard } from "./ticket.js";

const MOST_TICKETS = 3;

/** `shown` is added to, so that a conversation shows a thing again only when it has changed. */
export function cardsFor({ text, workings }, shown) {
  if (!workings || asksSomething(text, workings)) return [];

  const resultsOf = (tool) =>
    workings.used_tools
      .filter((step) => step.name === tool && !hasFailed(step))
      .map((step) => step.result);
  const isNew = (thing) => {
    const fingerprint = JSON.stringify(thing);
    return !shown.has(fingerprint) && Boolean(shown.add(fingerprint));
  };
  const isNewJourney = (parcel, status) =>
    isNew([parcel.tracking_number, parcel.estimated_delivery, parcel.checkpoints, status]);

  const orders = resultsOf("query_order_status").filter(isNew);
  for (const { shipments, status } of orders) {
    shipments.forEach((shipment) => isNewJourney(shipment, status));
  }
  const parcels = resultsOf("query_logistics").filter((parcel) =>
    isNewJourney(parcel, parcel.order_status),
  );
  const tickets = [
    ...resultsOf("create_support_ticket"),
    ...resultsOf("query_complaint").flatMap((result) => result.tickets.slice(0, MOST_TICKETS)),
  ].filter(isNew);

  return [...orders.map(orderCard), ...parcels.map(parcelCard), ...tickets.map(ticketCard)];
}

/** A model ends on "Anything else?" out of courtesy, but the built-in responder means it. */
function asksSomething(text, { pending_action: proposal, choices, form, mode }) {
  return proposal || choices.length || form || (mode === "builtin" && /[?？]$/.test(text));
}
