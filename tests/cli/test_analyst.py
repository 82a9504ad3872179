import os
import subprocess
import sys

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tests.support.questioning import write_csv
from tests.support.serving import free_port, served


def test_a_data_set_is_added_listed_questioned_from_a_pipe_and_removed(shopclerk, tmp_path):
    _, added, _ = shopclerk("datasets", "add", write_csv(tmp_path / "March export.csv"), "--index")
    _, first, _ = shopclerk("analyst", "--session", "s", typed="How many refunds?\nby priority\n")
    _, second, _ = shopclerk("analyst", "--session", "s", typed="what about the app?\nexamples\n")

    assert "Added march-export: 20 rows" in added
    assert "20 different messages" in added
    assert "· route: structured\n  → count_records(" in first
    assert "8 of 20 records (40.00%)" in first
    assert ["high", "5"] in [line.split() for line in first.splitlines()]
    assert "low (2)" in second
    assert "message: The app crashes" in second
    assert shopclerk("datasets", "list")[1].split()[4:7:2] == ["march-export", "March"]
    shopclerk("datasets", "remove", "march-export")
    assert "march" not in shopclerk("datasets", "list")[1]


def test_the_terminal_waits_for_the_index_and_prints_no_control_characters(shopclerk, tmp_path):
    rows = [["text"], ["The \x1b[2Japp crashed"], *([f"Lost parcel {n}"] for n in range(110))]
    shopclerk("datasets", "add", write_csv(tmp_path / "long.csv", rows))

    _, out, errors = shopclerk("analyst", typed="Find tickets about software crashing\n")

    assert "message: The [2Japp crashed" in out
    assert "Indexing long: 100%" in errors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("datasets", "add", "nowhere.csv"), "There is no file nowhere.csv"),
        (("datasets", "remove", "live"), "It always stays"),
        (("analyst", "--dataset", "nope"), "There is no data set 'nope'"),
    ],
)
def test_a_mistake_is_one_line_and_a_failure(shopclerk, arguments, message):
    status, _, errors = shopclerk(*arguments)

    assert (status, errors.count("\n"), message in errors) == (1, 1, True)


def test_a_public_data_set_is_downloaded_once_and_then_added_offline(home, databases, tmp_path):
    content, commit = write_csv(tmp_path / "table.csv").read_bytes(), "0" * 40
    files = {"README.md": 10**6, "small.csv": 10, "full.csv": len(content)}
    about = {"id": "x", "siblings": [{"rfilename": n, "size": s} for n, s in files.items()]}
    headers = {"ETag": '"1"', "X-Repo-Commit": commit}
    hub = Starlette(
        routes=[
            Route("/api/datasets/Tobi-Bueck/{name}", lambda _: JSONResponse(about)),
            Route(
                "/datasets/Tobi-Bueck/{name}/resolve/{revision}/full.csv",
                lambda _: Response(content, headers=headers),
            ),
        ]
    )

    def add(name, endpoint):
        # The hub's client reads its settings once, when it is imported.
        own = {"HF_ENDPOINT": endpoint, "HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "0"}
        own["SHOPCLERK_CACHE"] = str(tmp_path / "cache")
        own |= databases.environment(home)
        command = [sys.executable, "-m", "shopclerk", "datasets", "add", name]
        return subprocess.run(command, env=os.environ | own, capture_output=True, text=True)

    with served(hub) as url:
        online = add("tickets", url)
    nowhere = f"http://127.0.0.1:{free_port()}"

    assert "Added tickets: 20 rows" in online.stdout, online.stderr
    assert "Licence: CC BY-NC 4.0" in online.stdout
    assert add("tickets", nowhere).stdout == online.stdout
    assert "Could not download bitext/" in add("bitext", nowhere).stderr
