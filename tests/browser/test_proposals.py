from playwright.sync_api import expect

from tests.support.shops import bearer


def status_of(shop, order_id):
    return shop.order(order_id)["status"]


def test_preview_is_shown_once_in_its_card_with_no_order_card(chat):
    chat.say("Cancel order 45298")

    expect(chat.page.get_by_role("article")).to_have_count(1)
    expect(chat.proposals).to_contain_text("Refund of $49.90")
    assert chat.reply.inner_text().count("Refund of $49.90") == 1


def test_double_click_on_confirm_sends_one_request(demo, chat):
    chat.say("Cancel order 45298")
    confirmations = chat.requests_to("/confirm")

    chat.button("Confirm").dblclick()

    chat.wait_for_replies(2)
    expect(chat.reply).to_contain_text("Order 45298 is cancelled")
    expect(chat.proposals.locator(".badge")).to_have_text("Done")
    expect(chat.button("Confirm")).to_have_count(0)
    assert len(confirmations) == 1
    assert status_of(demo, "45298") == "cancelled"


def test_buttons_lock_at_once_and_come_back_when_the_request_fails(chat):
    chat.say("Cancel order 45298")
    chat.allow_failed_requests("ERR_FAILED")
    held = []
    chat.page.route("**/confirm*", lambda route: held.append(route))

    with chat.page.expect_request("**/confirm*"):
        chat.button("Confirm").click()
    expect(chat.button("Confirm")).to_be_disabled()
    expect(chat.button("Decline")).to_be_disabled()
    held[0].abort()

    expect(chat.notice).to_contain_text("could not be reached")
    expect(chat.button("Confirm")).to_be_enabled()


def test_proposal_survives_a_reload_and_can_be_declined(demo, chat):
    chat.say("Cancel order 45298")
    chat.reload()

    chat.button("Decline").click()

    expect(chat.reply).to_contain_text("Nothing has changed")
    chat.reload()
    expect(chat.proposals.locator(".badge")).to_have_text("Declined")
    expect(chat.button("Confirm")).to_have_count(0)
    assert status_of(demo, "45298") == "pending"


def test_only_the_latest_card_of_an_open_proposal_has_buttons(chat):
    badges = chat.proposals.locator(".badge")
    chat.say("Cancel order 45298")
    chat.say("Who pays for return shipping?")

    expect(badges).to_have_text(["Shown again below", "Needs your confirmation"])
    expect(chat.button("Confirm")).to_have_count(1)

    chat.say("yes")

    expect(badges).to_have_text(["Done", "Done"])
    expect(chat.button("Confirm")).to_have_count(0)


def test_superseded_proposal_loses_its_buttons(chat):
    chat.say("Cancel order 45298")
    chat.say("Change the address of order 45298 to 12 Elm Street, Boston, MA 02118")

    expect(chat.proposals.locator(".badge")).to_have_text(["Replaced", "Needs your confirmation"])
    expect(chat.button("Confirm")).to_have_count(1)


def test_expired_proposal_says_so_and_changes_nothing(demo, chat, clock):
    chat.say("Cancel order 45298")
    chat.allow_failed_requests("409")
    clock.advance(hours=1)

    chat.button("Confirm").click()

    chat.wait_for_replies(2)
    expect(chat.reply).to_contain_text("has expired")
    expect(chat.proposals.locator(".badge")).to_have_text("Expired")
    assert status_of(demo, "45298") == "pending"


def test_changed_preview_needs_a_click_of_its_own(demo, chat):
    chat.say("Cancel order 45298")
    chat.allow_failed_requests("409")
    order = demo.order("45298")
    order["payments"][0]["amount"] = "40.00"
    demo.http.put(
        "/api/shop", json={"orders": [order]}, headers=bearer(demo.key("shop"))
    ).raise_for_status()

    chat.button("Confirm").click()
    chat.wait_for_replies(2)
    chat.button("Confirm").hover()
    chat.page.mouse.down(click_count=2)
    chat.page.mouse.up(click_count=2)

    expect(chat.proposals.locator(".badge")).to_have_text(["Replaced", "Needs your confirmation"])
    expect(chat.proposals.last).to_contain_text("Refund of $40.00")
    assert chat.button("Confirm").is_enabled()
    assert status_of(demo, "45298") == "pending"


def test_choices_are_buttons_and_not_also_a_list(chat):
    chat.say("I want to return something")
    choice = chat.reply.get_by_role("button", name="45107")
    label = choice.inner_text()
    expect(chat.reply.locator(".prose ol")).to_have_count(0)

    choice.click()

    chat.wait_for_replies(2)
    expect(chat.said.last).to_have_text(label)
    expect(chat.replies.first.get_by_role("button", name="45107")).to_be_disabled()


def test_address_form_outlasts_a_failed_send_and_changes_the_address(demo, chat):
    chat.say("Change the delivery address of order 45298")
    expect(chat.page.locator(".order")).to_have_count(0)
    chat.page.get_by_label("Street and number").fill("12 Elm Street")
    chat.page.get_by_label("City", exact=True).fill("Boston")
    chat.page.get_by_label("Postal code").fill("02118")
    chat.allow_failed_requests("ERR_FAILED")
    chat.page.route("**/stream*", lambda route: route.abort(), times=1)

    chat.button("Use this address").click()
    expect(chat.notice).to_contain_text("could not be reached")
    chat.button("Use this address").click()
    chat.button("Confirm").click()

    chat.wait_for_replies(3)
    expect(chat.said.last).to_have_text("12 Elm Street, Boston, 02118")
    expect(chat.button("Use this address")).to_have_count(0)
    address = demo.order("45298")["address"]
    assert (address["line1"], address["postal_code"]) == ("12 Elm Street", "02118")


def test_staff_approval_arrives_once_even_after_a_lost_connection(demo, chat):
    chat.become("U10047")
    chat.allow_failed_requests("ERR_FAILED")
    chat.page.route("**/events*", lambda route: route.abort(), times=1)
    chat.say("Cancel order 45301")
    chat.button("Confirm").click()
    chat.wait_for_replies(2)
    expect(chat.proposals.locator(".badge")).to_have_text("Waiting for approval")

    staff = bearer(demo.key("staff"))
    actions = demo.http.get("/api/staff/actions", headers=staff).json()["actions"]
    [waiting] = [action for action in actions if action["order_id"] == "45301"]
    demo.http.post(f"/api/staff/actions/{waiting['action_id']}/approve", headers=staff)

    expect(chat.reply).to_contain_text("Order 45301 is cancelled")
    expect(chat.proposals.locator(".badge")).to_have_text("Done")
    expect(chat.replies).to_have_count(3)
    expect(chat.said).to_have_count(1)
