import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from shopclerk.models.errors import BadSetting, Unavailable
from shopclerk.models.value import utc_now
from shopclerk.rag.providers import choose_embedders
from shopclerk.services.knowledge.search import Knowledge


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], request["model"]))
        status, body = self.server.answer(request["input"])
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def rows(vectors):
    return {"data": [{"index": n, "embedding": list(v)} for n, v in enumerate(vectors)][::-1]}


@pytest.fixture
def server(embedders):
    """Serves real vectors, though out of order and not of unit length."""
    with HTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.requests = []
        server.answer = lambda texts: (200, rows((3 * embedders.english.embed(texts)).tolist()))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def remote(server, embedders):
    return choose_embedders(embedders, "tiny", f"http://127.0.0.1:{server.server_port}/v1/", "k3y")


@pytest.fixture
def knowledge(database, remote, detector, tmp_path):
    knowledge = Knowledge(database, remote, detector, tmp_path, utc_now)
    knowledge.add("gifts.md", "# Gift wrapping\n\nWe wrap any item for 3 USD.")
    return knowledge


def test_local_models_are_the_default(embedders):
    assert choose_embedders(embedders, None, None, None) is embedders


@pytest.mark.parametrize(
    ("model", "base_url", "advice"),
    [
        ("some/model", None, "extra named sentence-transformers"),
        (None, "http://127.0.0.1/v1", "needs SHOPCLERK_EMBEDDING_MODEL"),
    ],
)
def test_unusable_choice_names_what_is_missing(embedders, monkeypatch, model, base_url, advice):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(BadSetting, match=advice):
        choose_embedders(embedders, model, base_url, None)


def test_endpoint_gives_unit_vectors_in_the_order_asked(server, remote, embedders):
    texts = [f"Parcel number {number}" for number in range(25)]
    cosines = remote.multilingual.embed(texts) @ embedders.english.embed(texts).T
    assert np.allclose(cosines.diagonal(), 1, atol=0.01)
    assert server.requests == [("/v1/embeddings", "Bearer k3y", "tiny")] * 3


def test_search_through_an_endpoint_costs_one_request(server, knowledge):
    knowledge.warm()
    server.requests.clear()
    assert knowledge.search("Can you wrap a present?")
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        ((401, {"error": "k3y is wrong"}), "SHOPCLERK_EMBEDDING_API_KEY"),
        ((404, {}), "SHOPCLERK_EMBEDDING_MODEL"),
        ((503, {}), "Try again later"),
        ((200, "<html>"), "one vector for each text"),
        ((200, rows([[1, 0]])), "one vector for each text"),
        ((200, rows([[1, 0], [0, 0]])), "one vector for each text"),
        ((200, rows([[1, 0], [1]])), "one vector for each text"),
    ],
)
def test_endpoint_fault_names_the_cause_but_not_the_key(server, remote, answer, advice):
    server.answer = lambda texts: answer
    with pytest.raises(Unavailable, match=advice) as raised:
        remote.multilingual.embed(["one", "two"])
    assert "k3y" not in str(raised.value)


def test_endpoint_that_is_down_is_reported(server, remote):
    server.shutdown()
    server.server_close()
    with pytest.raises(Unavailable, match="cannot be reached"):
        remote.multilingual.embed(["one"])


def test_model_that_tells_nothing_apart_is_reported(server, knowledge):
    server.answer = lambda texts: (200, rows([[1.0] * 384] * len(texts)))
    with pytest.raises(BadSetting, match="cannot tell related texts"):
        knowledge.search("gift wrapping")


def test_other_model_served_under_the_same_name_is_reported(server, knowledge):
    server.answer = lambda texts: (200, rows([[1.0, 2.0]] * len(texts)))
    with pytest.raises(BadSetting, match="new name"):
        knowledge.search("gift wrapping")
