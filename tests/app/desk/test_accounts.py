import pytest

from shopclerk.models.errors import BadInput, NotSignedIn, TooManyRequests
from tests.support.desk import PASSWORD, page_of, text_of


def is_signed_in(desk):
    return bool(page_of(desk.get("/staff")).select(".account"))


@pytest.fixture
def shop(start):
    return start(demo=False)


def test_home_with_no_account_says_how_to_make_one(shop):
    response = shop.http.get("/staff")

    assert response.status_code == 200
    assert "shopclerk staff add NAME --admin" in text_of(response)


def test_one_click_opens_the_demo_and_no_real_shop(demo, shop, stranger):
    in_demo, in_shop = stranger(demo), stranger(shop)

    in_demo.post("/staff/demo")

    assert is_signed_in(in_demo)
    assert in_shop.post("/staff/demo").status_code == 403
    assert not is_signed_in(in_shop)


def test_wrong_password_unknown_name_and_disabled_account_get_one_answer(shop, stranger):
    accounts, desk = shop.application.services.staff, stranger(shop)
    accounts.add("Mia", PASSWORD)
    accounts.add("Tom", PASSWORD)
    accounts.disable("Tom")

    answers = [desk.sign_in("Mia", "not the password"), desk.sign_in("Eve"), desk.sign_in("Tom")]

    assert {(each.status_code, text_of(each, "[role=alert]")) for each in answers} == {
        (401, "The name or the password is wrong.")
    }
    assert page_of(answers[0]).select_one("[name=name]")["value"] == "Mia"
    assert desk.sign_in(" mIA ").is_success


@pytest.mark.parametrize("name", ["Mia", "Nobody"])
def test_tries_are_limited_across_a_restart_until_time_passes(start, stranger, clock, name):
    shop = start(demo=False)
    shop.application.services.staff.add("Mia", PASSWORD)
    for _ in range(5):
        assert stranger(shop).sign_in(name, "not the password").status_code == 401

    desk = stranger(start(demo=False))
    assert desk.sign_in(name).status_code == 429
    clock.advance(minutes=16)
    assert desk.sign_in(name).status_code == (200 if name == "Mia" else 401)


def test_guesses_from_one_address_do_not_lock_out_another(open_shop, database_url):
    accounts = open_shop(database_url=database_url).application.services.staff
    accounts.add("Mia", PASSWORD)
    for _ in range(5):
        with pytest.raises(NotSignedIn):
            accounts.sign_in("Mia", "not the password", "first address")

    with pytest.raises(TooManyRequests):
        accounts.sign_in("Mia", PASSWORD, "first address")
    assert accounts.in_session(accounts.sign_in("Mia", PASSWORD, "second address")).name == "Mia"


@pytest.mark.parametrize("ending", ["disable", "reset", "sign out", "time"])
def test_session_ends(shop, sign_in, clock, ending):
    desk, accounts = sign_in(shop), shop.application.services.staff
    cookies = list(desk.http.cookies.jar)
    assert is_signed_in(desk)

    match ending:
        case "disable":
            accounts.disable("mia")
            accounts.enable("mia")
        case "reset":
            accounts.reset("mia", "another long password")
        case "sign out":
            desk.post("/staff/sign-out")
        case "time":
            clock.advance(hours=13)
    for cookie in cookies:
        desk.http.cookies.jar.set_cookie(cookie)

    assert not is_signed_in(desk)


def test_form_needs_the_token_of_its_own_account_and_browser(shop, sign_in, stranger):
    mia, tom = sign_in(shop), sign_in(shop, "Tom")

    for fields in ({}, {"csrf_token": tom.token()}, {"csrf_token": "é"}):
        assert mia.http.post("/staff/sign-out", data=fields).status_code == 403
    credentials = {"name": "Mia", "password": PASSWORD}
    assert stranger(shop).http.post("/staff/sign-in", data=credentials).status_code == 403
    assert is_signed_in(mia)

    mia.http.post("/staff/sign-out", headers={"X-CSRF-Token": mia.token()})
    tom.post("/staff/sign-out", files={"file": ("a.txt", b"multipart")})
    assert not is_signed_in(mia)
    assert not is_signed_in(tom)


def test_sign_in_leads_only_to_a_desk_page(shop, stranger):
    shop.application.services.staff.add("Mia", PASSWORD)
    expected = {
        "/staff/orders?q=%23W1&page=2": "/staff/orders?q=%23W1&page=2",
        "//shop.example/staff/orders": "/staff",
        "/staff/../api/profile": "/staff",
        "/staff/\\shop.example": "/staff",
    }
    for wanted, allowed in expected.items():
        desk = stranger(shop)
        desk.http.follow_redirects = False
        assert desk.sign_in("Mia", next=wanted).headers["location"] == allowed


def test_session_does_not_open_the_api(shop, sign_in):
    session = sign_in(shop).http.cookies["shopclerk_desk"]

    response = shop.http.get("/api/staff/actions", headers={"Cookie": f"shopclerk_desk={session}"})

    assert response.status_code == 401


def test_session_counts_for_a_link_from_the_shops_site_but_not_for_its_scripts(shop, sign_in):
    desk = sign_in(shop)

    desk.http.headers.update({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "navigate"})
    assert is_signed_in(desk)
    desk.http.headers["Sec-Fetch-Mode"] = "cors"
    assert not is_signed_in(desk)


def test_unknown_page_is_a_page_under_the_strict_policy(desk):
    response = desk.get("/staff/nothing")

    assert response.status_code == 404
    assert "There is no such page." in text_of(response)
    assert "default-src 'self'" in response.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("name", "password", "cause"),
    [("MIA", PASSWORD, "already"), ("<b>", PASSWORD, "A name"), ("Tom", "short", "A password")],
)
def test_bad_account_is_refused(open_shop, name, password, cause):
    accounts = open_shop().application.services.staff
    accounts.add("Mia", PASSWORD)

    with pytest.raises(BadInput, match=cause):
        accounts.add(name, password)
