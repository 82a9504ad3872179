/** An order or a parcel: how far it has come, what it holds, and where it has been. */

import { element } from "../dom.js";
import { day, fill, money, nameFor, words } from "../words.js";
import { badge, card, terms, timeline } from "./card.js";

const MILESTONES = ["placed", "shipped", "out_for_delivery", "delivered"];

/** An order that has left the way to the customer has no milestone. */
const STATUSES = {
  pending: { tone: "waiting", milestone: "placed" },
  confirmed: { tone: "good", milestone: "placed" },
  shipped: { tone: "good", milestone: "shipped" },
  out_for_delivery: { tone: "good", milestone: "out_for_delivery" },
  delivered: { tone: "good", milestone: "delivered" },
  return_requested: { tone: "waiting" },
  exchange_requested: { tone: "waiting" },
};

export function orderCard(order) {
  return card(
    {
      kind: "order",
      symbol: "bag",
      title: fill(words.order.title, { order: order.id }),
      subtitle: order.placed_at && fill(words.order.placed, { date: day(order.placed_at) }),
      status: statusBadge(order.status),
    },
    progress(order.status),
    bill(order),
    order.shipments.map((shipment) => journey(shipment, order.status)),
  );
}

export function parcelCard(parcel) {
  return card(
    {
      kind: "parcel",
      symbol: "parcel",
      title: words.parcel.title,
      subtitle: fill(words.order.title, { order: parcel.order_id }),
      status: statusBadge(parcel.order_status),
    },
    progress(parcel.order_status),
    journey(parcel, parcel.order_status),
  );
}

function statusBadge(status) {
  return badge(nameFor(words.status, status), STATUSES[status]?.tone);
}

function progress(status) {
  const current = MILESTONES.indexOf(STATUSES[status]?.milestone);
  if (current < 0) return null;
  const marks = MILESTONES.map((milestone, place) =>
    element(
      "li",
      { class: place <= current && "reached", "aria-current": place === current && "step" },
      words.milestone[milestone],
    ),
  );
  return element("ol", { class: "progress", "aria-label": words.order.progress }, marks);
}

function bill(order) {
  const amount = (value, sign = "") => Number(value) > 0 && money(sign + value, order.currency);
  const items = order.items.map(({ name, quantity, price }) => {
    if (order.has_prices === false) return [name, `× ${quantity}`];
    const each = money(price, order.currency);
    return [name, quantity > 1 ? `${quantity} × ${each}` : each];
  });
  const adjustments = [
    [words.order.discount, amount(order.discount, "-")],
    [words.order.shipping, amount(order.shipping)],
    [words.order.tax, amount(order.tax)],
    [words.order.fees, amount(order.fees)],
    [words.order.refunded, amount(order.refunded, "-")],
  ];
  const needsTotal = items.length > 1 || adjustments.some(([, value]) => value);
  return element(
    "section",
    {},
    terms("bill", items),
    terms("bill adjustments", adjustments),
    needsTotal && terms("bill total", [[words.order.paid, amount(order.paid)]]),
  );
}

function journey({ carrier, tracking_number, estimated_delivery, checkpoints }, status) {
  const isOnItsWay = MILESTONES.slice(0, -1).includes(STATUSES[status]?.milestone);
  const events = checkpoints.map(({ time, description, location }) => ({
    time,
    text: description || location,
    detail: description && location,
  }));
  return element(
    "section",
    {},
    terms("particulars", [
      [words.parcel.carrier, carrier],
      [words.parcel.number, tracking_number],
      [words.parcel.expected, isOnItsWay && estimated_delivery && day(estimated_delivery)],
    ]),
    timeline(events),
  );
}
