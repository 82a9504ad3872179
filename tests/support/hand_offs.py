"""Staff at work over REST, in a shop that has mail and webhooks."""

from dataclasses import dataclass

from tests.support.shops import Running, bearer

PERSON = "Let me speak to a real person"


@dataclass
class Staff:
    shop: Running

    def __post_init__(self):
        self.headers = bearer(self.shop.key("staff"))

    def get(self, path, **params):
        response = self.shop.http.get(f"/api/staff/{path}", params=params, headers=self.headers)
        return response.raise_for_status().json()

    def do(self, verb, chat, text=None):
        response = self.shop.http.post(
            f"/api/staff/conversations/{chat.conversation_id}/{verb}",
            json={"text": text} if text else None,
            headers=self.headers,
        )
        return response.raise_for_status().json()

    def thread(self, chat):
        return self.get(f"conversations/{chat.conversation_id}")

    def inbox(self, **filters):
        found = self.get("conversations", **filters)["conversations"]
        return [entry["conversation_id"] for entry in found]

    def change(self, ticket_id, **change):
        url = f"/api/staff/tickets/{ticket_id}"
        return self.shop.http.patch(url, json=change, headers=self.headers)


def notifier(chat):
    return [each for each in chat.messages() if "passed this conversation" in each["text"]]
