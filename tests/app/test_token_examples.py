import os
import re
import subprocess
import sys

import pytest

from tests.support.serving import program
from tests.support.shops import SECRET, bearer
from tests.support.small_shop import order

EMAIL = "zoë@example.com"
EXAMPLES = {
    "python": (sys.executable, "sign.py", f"print(shopclerk_token(42, '{EMAIL}'))"),
    "js": ("node", "sign.mjs", f"console.log(shopclerkToken(42, '{EMAIL}'));"),
    "php": ("php", "sign.php", f"echo shopclerk_token(42, '{EMAIL}');"),
}


@pytest.mark.parametrize("language", EXAMPLES)
def test_documented_code_signs_a_customer_in(open_shop, start, pytestconfig, tmp_path, language):
    interpreter, name, call = EXAMPLES[language]
    page = (pytestconfig.rootpath / "docs" / "chat-on-your-site.md").read_text(encoding="utf-8")
    [code] = re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    (tmp_path / name).write_text(code + call, encoding="utf-8")
    open_shop(
        order("shipped", id="A1", customer_id="42"),
        order("shipped", id="A2", customer_id=None, email=EMAIL),
        order("shipped", id="A3"),
    )
    shop = start(demo=False)

    token = subprocess.check_output(
        [program(interpreter), tmp_path / name],
        env=os.environ | {"SHOPCLERK_IDENTITY_SECRET": SECRET},
        text=True,
    ).strip()

    answers = [shop.http.get(f"/api/orders/A{n}", headers=bearer(token)) for n in (1, 2, 3)]
    assert [answer.status_code for answer in answers] == [200, 200, 404]
