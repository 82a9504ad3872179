import re

import pytest

from shopclerk.models.masking.passwords import mask_passwords


@pytest.mark.parametrize(
    "marked",
    [
        "My password is <Kite42!>",
        "my password is <sunflower>, where is order 1001?",
        "my password is <sunflower> can you log in for me",
        "My password is <right turn green kettle>.",
        'my password is "<not my cat>" and it fails',
        "my password is <840213>",
        "my password's <kite42>",
        "MY PASSWORD IS: <KITE>",
        "my password is actually <kite>",
        "my password is... <kite>",
        "Password:\n<kite42>\nOrder: 1001",
        "user=kim pwd=<k!te>",
        '{"password": "<kite>"}',
        "login kim@example.org password <Kite42>",
        "The password for kim@example.org is <kite>",
        "the password for my email is <kite>",
        "The password I use is <kite>",
        "My old password was <kite41> and the new one is <kite42>",
        "I changed my password to <Kite_42>",
        "My password is wrong. It should be <kite42>",
        "<Kite42> is my password",
        "I use <840213> as my password",
        "my password is <Kite42 Sky7>,where is order 1001",
        "my password is <03.04.1988>",
        "username kim password <sunflower>",
        "My email and password are kim@example.org and <kite42>",
        "Please set my password to <sunflower>.",
        "The password that came by mail, <Qw83hTz>, fails",
        "Thanks for the help my password is <sunflower>",
        "Mein Passwort ist <Sonnenblume>",
        "Mein Kundenkennwort lautet „<geheim>“.",
        "Das Passwort für mein Konto ist <Drache7> und geht nicht",
        "Ich habe das Passwort auf <Drache7> geändert",
        "Mon mot de passe est <tournesol>",
        "mon mot de passe, c'est <été2029>",
        "mdp : <tournesol>",
        "Mon mot de passe actuel est «< tournesol >»",
        "我的密码是<kite42>，帮我查订单",
        "登录密码：<840213>",
        "密码<840213>登录不了",
        "我把密码改成了<kite>",
        "我的密码是<风筝飞高>",
        "<kite42>是我的密码",
        "user kim / pass <Kite_42>",
        "username: kim, pass <sunflower>",
        "Login kim@example.org <Kite2029!>",
        "My login is kim@example.org and <Kite2029>, please look",
        "I log in with kim@example.org/<kite2029>",
        "Login kim@example.org <DRAGON2029!>",
        "account: kim@example.org / <sunflower>",
        "credentials kim | <Kite2029>",
        "Login:\nkim@example.org\n<Kite2029>",
        "Zugangsdaten: kim@example.org / <Drache2029!>",
        "identifiants : kim@example.org / <Soleil2029!>",
        "账号kim@example.org <kite2029>",
    ],
)
def test_password_that_is_given_is_masked(marked):
    masked = re.sub("<.*?>", "••••", marked)

    assert mask_passwords(re.sub("[<>]", "", marked)) == masked
    assert mask_passwords(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "I forgot my password",
        "My password is not working",
        "my password isn't accepted",
        "My password is wrong!",
        "my password is correct but I can't log in",
        "My password is still incorrect, order A1001",
        "my password is giving me trouble",
        "my password is 8 characters long",
        "Is the password case-sensitive?",
        "I don't know what my password is. Cancel order 1001",
        "Forgot password: can you help?",
        'It says my password is "invalid"',
        "The password reset link is slow",
        "I forgot my password and my order number is A1001",
        "Send the password reset to kim2@example.org",
        "I lost my password, my username is kim_42",
        "I forgot my password, A1001 is late",
        "my password is wrong😡",
        "The gate passcode is 4471",
        "The form for my password is sluggish",
        "My password fails, my username is kim_42",
        "Ich habe mein Passwort vergessen",
        "Mein Passwort ist leider abgelaufen",
        "Mein Passwort ist ungültig.",
        "Mon mot de passe est refusé",
        "mon mot de passe est expire depuis hier",
        "Mon mot de passe ne fonctionne pas",
        "我忘记密码了，订单号是A1001",
        "我的密码是错的",
        "密码是多少？",
        "密码为什么不对",
        "Login kim@example.org doesn't work",
        "My account is kim@example.org, A1001 is late",
        "account kim@example.org / order 1001",
        "login kim@example.org / kim2@example.org",
        "my account kim@example.org, iPad11 case is late",
        "The login page/checkout is slow",
        "I can't log in at shop.example/account2",
        "my login https://shop.example/u/kim2029 fails",
        "My account won't pass verification",
        "My account cannot pass verification",
        "Zugangsdaten: kim@example.org / vergessen",
    ],
)
def test_what_is_only_said_about_a_password_stays(text):
    assert mask_passwords(text) == text


def test_writers_own_order_number_stays():
    text = "I forgot my password, and the one I ask about is A1001"

    assert mask_passwords(text, {"A1001"}.__contains__) == text


def test_password_by_itself_is_masked_after_a_message_about_it():
    sent = ["Kite42!", "A1001", "kim2@example.org", "thanks"]

    kept = [mask_passwords(each, previous="Here is my password") for each in sent]

    assert kept == ["••••", *sent[1:]]
    assert mask_passwords("Kite42!", previous="Hello") == "Kite42!"
