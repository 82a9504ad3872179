import pytest


def test_health_and_docs_answer(demo):
    assert demo.http.get("/health").json().items() >= {"status": "ok", "model": None}.items()
    assert "https://" not in demo.http.get("/docs").raise_for_status().text
    assert "/api/chat" in demo.http.get("/openapi.json").json()["paths"]


@pytest.mark.parametrize(
    ("path", "status"), [("/nowhere", 404), ("/api/chat", 405), ("/api/profile", 401)]
)
def test_errors_share_one_shape_and_carry_a_request_id(demo, path, status):
    response = demo.http.get(path)

    assert response.status_code == response.json()["code"] == status
    assert response.json().keys() >= {"error", "message"}
    assert response.headers["X-Request-ID"]


def test_cors_is_open_only_to_the_listed_origins(start):
    demo = start(cors_origins="https://shop.example/, https://www.shop.example")

    def allowed(origin):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        return demo.http.options("/api/chat", headers=headers).headers.get(
            "access-control-allow-origin"
        )

    assert allowed("https://shop.example") == "https://shop.example"
    assert allowed("https://other.example") is None


def test_demo_answers_only_under_a_loopback_name(demo):
    assert demo.http.get("/health", headers={"Host": "rebound.example"}).status_code == 400
