import pytest

from shopclerk.models.conversations import ReplyDetails
from shopclerk.services.conversations import conversation_queries
from tests.support.small_shop import ANN, STAFF

WHICH_ORDER = "Which order do you mean?"


@pytest.mark.parametrize(
    ("intent", "messages", "is_listed"),
    [
        ("cancel_order", ["Can I wash the hat?", "Cancel order A1"], True),
        ("order_status", ["how do i wash the hat", "It is on its way."], True),
        ("order_status", ["Wie wasche ich die Mütze", "Sie ist unterwegs."], True),
        ("order_status", ["Comment laver le bonnet", "Il est en route."], True),
        ("order_status", ["帽子怎么洗", "已发货。"], True),
        ("order_status", ["Is the hat warm?", WHICH_ORDER, "A1", "It is on its way."], True),
        ("question", ["washing instructions", "Delivery takes three days."], True),
        ("cancel_order", ["Cancel order A1", "It has shipped."], False),
        ("order_status", ["Has A1 shipped?", "It has.", "Track A2", "It is late."], False),
        ("human", ["Can I talk to someone?", "I've passed this on."], False),
    ],
)
def test_thumb_down_lists_a_question_whatever_it_was_taken_for(
    open_shop, clock, intent, messages, is_listed
):
    shop, details = open_shop(), ReplyDetails(intent=intent)
    conversation = shop.services.conversations.start(ANN)
    with shop.application.database.write() as connection:
        for said, reply in zip(messages[::2], messages[1::2], strict=True):
            conversation_queries.add_message(connection, conversation.id, "user", said, clock())
            reply_id = conversation_queries.add_message(
                connection, conversation.id, "assistant", reply, clock(), details
            )

    shop.services.conversations.rate(ANN, conversation.id, reply_id, "down")

    groups = shop.services.unanswered.most_asked(STAFF, 10)
    assert [group.wordings[0][0].text for group in groups] == messages[:1] * is_listed
