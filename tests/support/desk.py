"""The desk over HTTP, as a browser without scripts would use it."""

import re
from dataclasses import dataclass

import httpx
from bs4 import BeautifulSoup

PASSWORD = "a long enough password"
TOKEN = re.compile(r'<meta name="csrf-token" content="([^"]*)"')


def page_of(response):
    return BeautifulSoup(response.text, "html.parser")


def text_of(response, selector="main"):
    """The words in the matching elements, with single spaces between them."""
    return " ".join(
        " ".join(each.get_text(" ") for each in page_of(response).select(selector)).split()
    )


def _values(form):
    for field in form.select("input[name], textarea, select"):
        if field.name == "select":
            chosen = field.select_one("[selected]") or field.option
            yield field["name"], chosen["value"]
        elif field.get("type") not in ("checkbox", "radio") or field.has_attr("checked"):
            yield field["name"], field.get("value", field.get_text())


@dataclass
class Desk:
    http: httpx.Client

    def get(self, path, **query):
        return self.http.get(path, params=query or None)

    def post(self, path, files=None, **fields):
        """Sends a form with its token, and follows the redirect."""
        return self.http.post(path, data={"csrf_token": self.token(), **fields}, files=files)

    def submit(self, page, button, **fields):
        """Presses a button on a page, with the form as it stands apart from `fields`."""
        (pressed,) = (
            each
            for each in page_of(page).select("form[method=post] button")
            if each.get_text(strip=True) == button
        )
        form = pressed.find_parent("form")
        action = pressed.get("formaction", form["action"])
        return self.http.post(action, data=dict(_values(form)) | fields)

    def token(self):
        return TOKEN.search(self.get("/staff/no-page").text)[1]

    def sign_in(self, name, password=PASSWORD, **fields):
        return self.post("/staff/sign-in", name=name, password=password, **fields)
