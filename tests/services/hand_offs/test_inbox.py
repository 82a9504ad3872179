from shopclerk.services.tickets import word_index
from tests.support.hand_offs import PERSON, Staff
from tests.support.small_shop import STAFF


def test_inbox_puts_the_gravest_first_and_filters_searches_and_pages(staffed, database_url):
    shop = staffed(database_url=database_url)
    staff = Staff(shop)
    calm, claimed, grave, quiet = (shop.chat(who) for who in ("bob", "cyd-7", "ann", "dee"))
    calm.say(PERSON)
    claimed.say(PERSON)
    grave.say("The lamp has caught fire!")
    quiet.say("Über 100% Zufriedenheit, 退货运费")
    staff.do("reply", claimed, "Hello")
    calm, claimed, grave, quiet = (each.conversation_id for each in (calm, claimed, grave, quiet))

    assert staff.inbox() == [grave, calm, claimed]
    assert staff.inbox(view="waiting") == [grave, calm]
    assert staff.inbox(view="mine") == [claimed]
    assert staff.inbox(view="all", limit=2, offset=1) == [quiet, grave]
    assert staff.get("conversations", limit=2)["has_more"]
    assert staff.inbox(intent="human") == [calm, claimed]
    searches = {
        "über": [quiet],
        "运费": [quiet],
        "100%": [quiet],
        "1_0": [],
        "LAMP fire": [grave],
        "ann@example.com": [grave],
        "cyd-7": [claimed],
        "'; DROP TABLE messages": [],
    }
    for search, found in searches.items():
        assert staff.inbox(view="all", search=search) == found, search


def test_old_conversation_is_found_by_whole_words_until_it_is_deleted(staffed, clock, monkeypatch):
    monkeypatch.setattr(word_index, "LATEST", 1)
    monkeypatch.setattr(word_index, "COMMON", 3)
    shop = staffed()
    staff, old = Staff(shop), shop.chat("ann")
    old.say("Hello, my Zeppelin-shaped lamp is für Jörg. 退货运费")
    ticket_id = old.say(PERSON)["used_tools"][0]["result"]["ticket_id"]
    for who in ("bob", "cyd", "dee"):
        shop.chat(who).say("Hello")
    clock.advance(minutes=1)
    shop.application.services.inbox.index_messages()

    for search in ("ZEPPELIN", "hello jörg", "运费", "ann@example.com", "ann", ticket_id):
        assert staff.inbox(view="all", search=search) == [old.conversation_id], search
    assert staff.inbox(view="all", search="hello")[-1] == old.conversation_id
    assert staff.inbox(view="all", search="zeppelin bob") == []
    assert staff.inbox(view="all", search="zeppel") == []
    assert staff.inbox(search="zeppel") == [old.conversation_id]

    shop.application.services.privacy.erase(STAFF.but(customer_id="ann"))
    with shop.application.database.read() as connection:
        assert word_index.conversations_with(connection, "zeppelin") == [set(), set()]


def test_outcome_is_solved_only_on_the_customers_word(demo):
    staff = Staff(demo)

    def outcome_of(*said):
        chat = demo.chat()
        for message in said:
            chat.say(message)
        return staff.thread(chat)["outcome"]

    assert outcome_of("Where is order 45231?") is None
    assert outcome_of("Where is order 45231?", "Thanks!", "Bye") == "solved"
    assert outcome_of("Where is order 45231?", "Thanks!", "Where is order 45107?") is None
    assert outcome_of("Hello", "Thanks!") is None
    assert outcome_of("I want to return order 44702", "Thanks") is None
    assert outcome_of("Cancel order 45298", "yes") == "solved"
    assert outcome_of(PERSON, "Where is order 45231?", "Thanks!") == "handed_off"


def test_thumb_is_kept_can_be_taken_back_and_is_the_owners_to_give(demo):
    chat, staff = demo.chat(), Staff(demo)
    reply_id = chat.say("Where is order 45231?")["message_id"]

    def rate(rating, message_id=reply_id, by=chat):
        url = f"/api/chat/session/{chat.conversation_id}/messages/{message_id}/rating"
        return demo.http.put(url, json={"rating": rating}, headers=by.headers).status_code

    for rating, outcome in (("up", "solved"), ("down", "unsolved"), (None, None)):
        assert rate(rating) == 200
        assert (chat.messages()[-1]["rating"], staff.thread(chat)["outcome"]) == (rating, outcome)
    assert rate("up", by=demo.chat("U10023")) == 404
    assert rate("up", message_id=reply_id - 1) == 404
    assert rate("sideways") == 422
