"""Who is asking. It comes from credentials, never from a tool argument or from text."""

from enum import StrEnum

from shopclerk.models.errors import BadInput, Forbidden, NotSignedIn
from shopclerk.models.value import Moment, Value

ANALYST = "analyst:"


class Role(StrEnum):
    GUEST = "guest"
    CUSTOMER = "customer"
    SHOP = "shop"
    STAFF = "staff"


class Caller(Value):
    role: Role
    name: str
    """As the record of actions shows it, such as `customer:U10086` or `staff:night-shift`."""
    customer_id: str | None = None
    """The customer who is calling, or whom a key speaks for."""
    email: str | None = None
    """An address that the shop has verified."""
    guest_id: str | None = None
    is_admin: bool = False
    """May erase other people's data and, as staff, change knowledge and data sets."""

    @classmethod
    def customer(cls, customer_id: str, email: str | None = None) -> "Caller":
        name = f"customer:{customer_id}"
        return cls(role=Role.CUSTOMER, name=name, customer_id=customer_id, email=email)

    @classmethod
    def guest(cls, guest_id: str) -> "Caller":
        return cls(role=Role.GUEST, name=f"guest:{guest_id}", guest_id=guest_id)

    @classmethod
    def staff(cls, name: str, *, is_admin: bool = False) -> "Caller":
        return cls(role=Role.STAFF, name=f"staff:{name}", is_admin=is_admin)

    @classmethod
    def admin(cls, name: str) -> "Caller":
        return cls.staff(name, is_admin=True)

    @classmethod
    def key(cls, role: Role, name: str) -> "Caller":
        """Only whoever runs the server can make a key, so it has every right of its role."""
        return cls(role=role, name=f"{role}:{name}", is_admin=True)

    @classmethod
    def analyst(cls, user: str) -> "Caller":
        """Staff who question their data, with conversations and a profile apart from shoppers'."""
        return cls(role=Role.STAFF, name=f"{ANALYST}{user}")

    @classmethod
    def behind(cls, owner: str, conversation_id: str) -> "Caller":
        """The shopper whose conversation it is, with a shopper's rights."""
        kind, _, key = owner.partition(":")
        if kind == Role.CUSTOMER:
            return cls.customer(key)
        guest_id = key if kind == Role.GUEST else conversation_id
        return cls(role=Role.GUEST, name=owner, guest_id=guest_id)

    @property
    def short_name(self) -> str:
        return self.name.partition(":")[2]

    @property
    def is_analyst(self) -> bool:
        return self.role is Role.STAFF and self.name.startswith(ANALYST)

    @property
    def holds_key(self) -> bool:
        return self.role in (Role.SHOP, Role.STAFF)

    @property
    def covers_everyone(self) -> bool:
        return self.holds_key and self.customer_id is None

    @property
    def owner(self) -> str:
        """Whose the conversations and tickets are that this caller starts."""
        return f"customer:{self.customer_id}" if self.customer_id else self.name

    def may_read(self, owner: str) -> bool:
        """Staff read everyone's conversations, and the shop its customers'."""
        if self.covers_everyone and (self.role is Role.STAFF or owner.startswith("customer:")):
            return True
        return owner == self.owner

    def in_chat(self, conversation_id: str) -> "Caller":
        """Chat text is a shopper's even when a key carries it, so it gets a shopper's rights.

        One key relays many visitors, so what an unnamed one proves holds for one conversation.
        """
        if not self.holds_key:
            return self
        if self.customer_id:
            return self.but(role=Role.CUSTOMER, is_admin=False)
        return self.but(role=Role.GUEST, guest_id=conversation_id, is_admin=False)

    def require(self, *roles: Role) -> None:
        if self.role in roles:
            return
        if self.role is Role.GUEST:
            raise NotSignedIn("Sign in first.")
        raise Forbidden(f"This is not open to a {self.role} credential.")

    def require_admin(self) -> None:
        if not self.is_admin:
            raise Forbidden("Only an admin may do this.")

    def require_right_to_erase(self) -> None:
        """Shoppers reach only their own data, and may erase it. Anyone else must be an admin."""
        if self.holds_key:
            self.require_admin()

    def require_staff_admin(self) -> None:
        self.require(Role.STAFF)
        self.require_admin()

    def require_customer(self) -> str:
        if self.customer_id:
            return self.customer_id
        if self.holds_key:
            raise BadInput("Say which customer this is about, with user_id.")
        raise NotSignedIn("Sign in first.")


SHOPCLERK = Caller.staff("shopclerk")
"""The caller of a background job."""


class ApiKey(Value):
    id: str
    role: Role
    name: str
    created_at: Moment
    revoked_at: Moment | None = None
