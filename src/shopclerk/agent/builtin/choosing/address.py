"""Gathers a new address, which may come in a form, in one message, or in pieces."""

import re

from shopclerk.agent.builtin.reading.addresses import (
    country_in,
    find_address,
    is_in_country_of,
    postal_code_in,
)
from shopclerk.agent.builtin.slots import Ask, Slots
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.models.shop import Address
from shopclerk.rag.places import places_in

HOUSE_NUMBER = re.compile(r"\b\d{1,5}[a-zA-Z]?\b")
MAX_PIECES = 4
MAX_PIECE_LENGTH = 60


def take_address(slots: Slots) -> Address | None:
    """Takes the address out of the message, so that its numbers are not read as an order's."""
    for place, text in enumerate(slots.earlier):
        earlier, slots.earlier[place] = find_address(text)
        if earlier:
            slots.values.setdefault("address", earlier.model_dump())
    known = Address(**slots.values["address"]) if "address" in slots.values else None
    found, rest = find_address(slots.text)
    is_detail = not (found or slots.purchases.named_by_number(slots.text))
    if slots.turn.address:
        found, rest = slots.turn.address, slots.text.but("")
    elif known and is_detail and (code := postal_code_in(slots.text)):
        found, rest = known.but(postal_code=code), slots.text.but("")
    elif known and is_detail and (line := _with_house_number(slots.text, known.line1)):
        found, rest = known.but(line1=line), slots.text.but("")
    elif known and is_detail and (country := _country(slots)):
        found, rest = known.but(country=country), slots.text.but("")
    elif is_detail and (piece := slots.answer_to("address")) and _is_a_piece(slots, piece):
        slots.values["pieces"] = [*slots.values.get("pieces", ())[-MAX_PIECES:], piece.raw]
        found, rest = find_address(piece.but(", ".join(slots.values["pieces"])))[0], piece.but("")
    slots.text = rest
    if found:
        slots.values["address"] = found.model_dump()
    return found or known


def whole_address(slots: Slots, address: Address | None, current: Address | None) -> dict[str, str]:
    """Asks for the address, and for its country unless that is plainly the present one."""
    if address is None:
        key = "ask.rest_of_address" if "pieces" in slots.values else "ask.address"
        raise Ask("address", slots.say(key), form="address")
    slots.values["address"] = address.model_dump()
    if address.country or not (current and current.country):
        return address.model_dump()
    if not is_in_country_of(address, current):
        question = slots.say("ask.country", city=address.city or address.line1)
        known = [
            place.country_name(slots.text.language)
            for place in places_in(address.city)
            if place.is_local
        ]
        raise Ask("country", question, {each: each for each in (*known, current.country)})
    return address.but(country=current.country).model_dump()


def _with_house_number(text: ParsedMessage, line: str) -> str | None:
    """For "sorry, the house number is 91"."""
    numbers = HOUSE_NUMBER.findall(text.split_exclusions()[0].raw)
    is_clear = text.has("house_number") and len(numbers) == len(HOUSE_NUMBER.findall(line)) == 1
    return HOUSE_NUMBER.sub(numbers[0], line) if is_clear else None


def _country(slots: Slots) -> str | None:
    picked = slots.picked if slots.asked == "country" else None
    return picked or country_in(slots.text)


def _is_a_piece(slots: Slots, text: ParsedMessage) -> bool:
    """Some give the street first, and the city only when they are asked again."""
    has_begun = "pieces" in slots.values or any(character.isdigit() for character in text.raw)
    return has_begun and len(text.raw) <= MAX_PIECE_LENGTH
