"""The chat page, driven as a customer would drive it."""

from dataclasses import dataclass, field

from playwright.sync_api import FrameLocator, Page, expect

PHONE = {"viewport": {"width": 320, "height": 640}, "is_mobile": True, "has_touch": True}


@dataclass
class ChatPage:
    page: Page
    frame: FrameLocator | None = None
    """Where the chat is, when it is not the page itself."""
    errors: list[str] = field(default_factory=list)
    """What the console showed. The test fails if anything is left in it."""
    expected_failures: list[str] = field(default_factory=list)

    def __post_init__(self):
        self.root = page = self.frame or self.page
        self.box = page.locator("#composer textarea")
        self.said = page.locator(".from-customer .bubble")
        self.replies = page.locator(".from-shop")
        self.reply = self.replies.last
        self.staff_replies = page.locator(".from-staff")
        self.hand_off = page.locator("#hand-off")
        self.proposals = page.locator(".proposal")
        self.notice = page.get_by_role("alert")
        self.conversations = page.locator(".history-entry")
        self.facts = page.locator(".fact")
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", self._hear)

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def send(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def say(self, text):
        """Sends it, and waits for the reply."""
        before = self.replies.count()
        self.send(text)
        self.wait_for_replies(before + 1)

    def wait_for_replies(self, count):
        expect(self.replies).to_have_count(count)
        self.wait_until_idle()

    def wait_until_idle(self):
        expect(self.root.locator(".messages:not([aria-busy=true])")).to_be_attached()

    def reload(self):
        self.page.reload()
        self.wait_until_idle()

    def become(self, customer_id):
        self.page.locator("#customer").select_option(customer_id)
        self.wait_until_idle()

    def requests_to(self, ending):
        """A list that grows with each request from now on whose path ends so."""
        seen = []

        def note(request):
            if request.url.partition("?")[0].endswith(ending):
                seen.append(request)

        self.page.on("request", note)
        return seen

    def allow_failed_requests(self, cause):
        """Chromium logs every failed request, however well the page deals with it."""
        self.expected_failures.append(cause)

    def _hear(self, message):
        is_expected = message.text.startswith("Failed to load resource") and any(
            cause in message.text for cause in self.expected_failures
        )
        if message.type in ("error", "warning") and not is_expected:
            self.errors.append(message.text)
