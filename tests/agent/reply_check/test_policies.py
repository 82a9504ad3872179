import pytest

from shopclerk.agent.reply_check.policies import compare_rules

FEE = 'return_fee = { EUR = "4.50" }'


def disagreements(services):
    comparisons = compare_rules(services.config, services.knowledge)
    return {each.rule: each.other_figures for each in comparisons if each.other_figures}


def test_every_rule_of_the_demo_has_a_passage_and_agrees_with_it(demo):
    services = demo.application.services

    found = {each.rule: each.passage for each in compare_rules(services.config, services.knowledge)}

    assert all(found.values())
    assert "30 days" in found["return_window_days"].text
    assert "200 USD" in found["approval_above"].text
    assert disagreements(services) == {}


def test_rule_that_no_document_speaks_of_gets_no_passage(open_shop):
    services = open_shop().services
    services.knowledge.add("returns.md", "You can return any item within 30 days of delivery.")

    comparisons = compare_rules(services.config, services.knowledge)

    assert [each.rule for each in comparisons if each.passage] == ["return_window_days"]


@pytest.mark.parametrize(
    ("rules", "policy", "expected"),
    [
        ("", "You have two weeks to send an item back.", {"return_window_days": ("two weeks",)}),
        ("return_window_days = 14", "You have two weeks to send an item back.", {}),
        (
            "",
            "Return items within 14 days. We pay within 30 days.",
            {"return_window_days": ("14 days",)},
        ),
        ("", "After your return arrives, we refund it within 5 business days.", {}),
        (
            "",
            "Sie können Artikel innerhalb von 14 Tagen zurückgeben.",
            {"return_window_days": ("14 tagen",)},
        ),
        ("", "签收后7天内可以无理由退货。", {"return_window_days": ("7天",)}),
        (FEE, "Les frais de retour sont de 4,50 €.", {}),
        (FEE, "Les frais de retour sont de 5,90 €.", {"return_fee": ("5,90 €",)}),
        ("", "We deduct a return fee of $6.95 from your refund.", {"return_fee": ("$6.95",)}),
        ("", "There is no return fee on orders over $50.", {}),
        ("", "Refunds above $1,000 need a manager's approval.", {"approval_above": ("$1,000",)}),
    ],
)
def test_only_a_plainly_different_figure_is_pointed_out(open_shop, rules, policy, expected):
    services = open_shop(rules=rules).services
    services.knowledge.add("policy.md", policy)

    assert disagreements(services) == expected
