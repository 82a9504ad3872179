"""Masks the secrets that people type, which must never be stored, logged or sent to a model."""

from shopclerk.models.masking.cards import mask_cards
from shopclerk.models.masking.passwords import mask_passwords
from shopclerk.models.masking.secret_words import IsKnown, nothing_is_known
from shopclerk.models.shop import Address


def mask_secrets(text: str, is_known: IsKnown = nothing_is_known, previous: str = "") -> str:
    """Masks cards and passwords. `previous` is the writer's last message, as it was stored."""
    return mask_passwords(mask_cards(text, is_known, previous), is_known, previous)


def mask_address(address: Address) -> Address:
    return address.but(**{name: mask_secrets(part) for name, part in address})
