from tests.support.desk import text_of
from tests.support.platforms import shopify_export


def upload(desk, content, name="orders.csv", **fields):
    return desk.post("/staff/imports", files={"file": (name, content.encode())}, **fields)


def test_check_shows_what_would_change_and_import_changes_it(desk):
    checked = text_of(upload(desk, shopify_export(), action="check"), "#result")
    assert "1001: new, confirmed, 100.00 USD paid" in checked
    assert "No tracking numbers" in checked

    assert "1 new, 0 changed" in text_of(upload(desk, shopify_export(), action="import"))
    assert "0 new, 0 changed, 1 unchanged" in text_of(upload(desk, shopify_export()))


def test_errors_show_by_row_and_column_as_text_and_options_settle_them(desk):
    sheet = "Ours,Date,Status,Total\nA1,03/04/2026,<b>lost</b>,5.00"
    options = {"columns": "Ours=order_number", "action": "import"}

    errors = text_of(upload(desk, sheet, **options), "#result tbody")
    assert "2 B (Date) '03/04/2026' may have the day or the month first" in errors
    assert "2 C (Status) '<b>lost</b>' is not a known status" in errors

    settled = upload(desk, sheet, dates="dmy", statuses="<b>lost</b>=cancelled", **options)
    assert "A1: new, cancelled" in text_of(settled, "#result")


def test_file_that_is_no_sheet_of_orders_is_refused_by_its_own_name(desk):
    response = upload(desk, "Dear Sam", name="letter.txt")

    assert response.status_code == 422
    assert "letter.txt: No row names a column of order numbers" in text_of(response)


def test_upload_that_brings_no_order_is_not_called_imported(desk):
    response = upload(desk, "Order,Tracking\nZ9,ZX1\n", action="import")

    assert "No order came in: 1 is left out" in text_of(response, "[data-tone=bad]")
    assert "is imported" not in text_of(response)


def test_only_an_admin_may_overwrite(demo, sign_in):
    desk = sign_in(demo, "Kim", admin=False)

    assert "--overwrite" not in text_of(desk.get("/staff/imports"))
    assert upload(desk, shopify_export(), action="import", overwrite="true").status_code == 403
    assert "1 new" in text_of(upload(desk, shopify_export(), action="import"))
