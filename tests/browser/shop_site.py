"""A shop's own site with the widget on it. To a browser, localhost and 127.0.0.1 are two sites."""

from starlette.applications import Starlette
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from tests.browser.chat_page import ChatPage


class ShopSite:
    """Every path gives the same page."""

    def __init__(self):
        self.url = None
        self.clerk_url = None
        self.language = "en"
        self.head = ""
        self.attributes = ""
        self.headers = {}
        routes = [Route("/favicon.ico", lambda _: Response()), Route("/{path:path}", self._page)]
        self.app = Starlette(routes=routes)

    def _page(self, request):
        html = f"""<!doctype html>
            <html lang="{self.language}">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <title>Shop</title>
            {self.head}
            <h1>Tea and teapots</h1>
            <a href="/basket">Basket</a>
            <script src="{self.clerk_url}/widget.js" {self.attributes} async></script>"""
        return HTMLResponse(html, headers=self.headers)


class WidgetPage(ChatPage):
    def __init__(self, page):
        super().__init__(page, page.frame_locator("shopclerk-widget iframe"))
        self.launcher = page.locator("shopclerk-widget .launcher")
        self.badge = self.launcher.locator(".badge")
        self.panel = page.locator("shopclerk-widget dialog")
        self.iframe = self.panel.locator("iframe")

    def open(self):
        self.launcher.click()
        self.wait_until_idle()
        return self

    def call(self, method, *arguments):
        self.launcher.wait_for(state="attached")
        self.page.evaluate(f"(given) => Shopclerk.{method}(...given)", arguments)
