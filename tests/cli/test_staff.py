from tests.support.desk import PASSWORD


def test_password_comes_from_standard_input_and_only_its_hash_is_stored(
    real_password_hashes, shopclerk, home, databases
):
    status, out, _ = shopclerk("staff", "add", "Mia", "--admin", typed=f"{PASSWORD}\r\n")

    assert (status, out) == (0, "Mia can now sign in at /staff, as an admin.\n")
    stored = databases.stored_in(home)
    assert b"$argon2id$v=19$m=65536,t=3," in stored
    assert PASSWORD.encode() not in stored


def test_accounts_are_listed_disabled_enabled_and_reset(shopclerk):
    def listed():
        role, _, state, name = shopclerk("staff", "list")[1].split()
        return role, state, name

    shopclerk("staff", "add", "Tom", typed=PASSWORD)

    shopclerk("staff", "disable", "tom")
    assert listed() == ("staff", "disabled", "Tom")
    shopclerk("staff", "enable", "tom")
    assert listed() == ("staff", "active", "Tom")
    assert "A password has from 10" in shopclerk("staff", "reset", "Tom", typed="")[2]
    assert shopclerk("staff", "reset", "Eve", typed=PASSWORD)[::2] == (
        1,
        "shopclerk: Account Eve was not found.\n",
    )
