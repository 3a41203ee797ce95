"""Who is answered. Host names here are only headers to the application in this process."""

import socket

import pytest

from biisca.errors import BiiscaError
from biisca.service.server import listen
from biisca.service.settings import Access

BODY = {"items": [{"reply": "Lovely."}]}
KEYED = Access("open-sesame")


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *[(host, 200) for host in ("localhost:8000", "LOCALHOST", "127.0.0.1", "[::1]:8000", "Scorer.example:80")],
        *[(host, 403) for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example", "[", "")],
    ],
)
def test_without_a_key_a_host_name_must_be_known(client_with, host, status):
    client = client_with(Access(hosts=("scorer.example",)))
    assert client.post("/v1/score", json=BODY, headers={"Host": host}).status_code == status
    assert client.get("/metrics", headers={"Host": host}).status_code == status
    assert client.get("/health", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("path", ["/v1/score", "/predict", "/v1/score-file"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:9000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_sites_page_is_refused(client, path, headers):
    response = client.post(path, json=BODY, headers=headers)
    assert response.status_code == 403
    assert "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://127.0.0.1:8000"}, {"Origin": "https://proxy.example", "Sec-Fetch-Site": "same-origin"}],
)
def test_its_own_page_is_answered_behind_a_proxy_too(client, headers):
    assert client.post("/v1/score", json=BODY, headers=headers).status_code == 200


def test_a_link_from_elsewhere_opens_the_page_but_no_frame_does(client):
    response = client.get("/", headers={"Sec-Fetch-Site": "cross-site"})
    assert response.status_code == 200
    assert "frame-ancestors 'none'" in response.headers["content-security-policy"]


@pytest.mark.parametrize(
    "given", [b"", b"Bearer", b"Bearer open", b"open-sesame", b"Basic open-sesame", b"Bearer \xe9"]
)
def test_a_key_guards_all_that_scores_or_tells(client_with, given):
    client = client_with(KEYED)
    guarded = ["POST /v1/score", "POST /predict", "POST /", "POST /v1/score-file", "GET /info", "GET /metrics"]
    for request in guarded:
        response = client.request(*request.split(), headers={"Authorization": given})
        assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")


def test_the_key_opens_it_under_any_name_and_the_pages_need_none(client_with):
    client = client_with(KEYED)
    headers = {"Authorization": "bearer open-sesame", "Host": "scorer.example"}
    assert client.post("/v1/score", json=BODY, headers=headers).status_code == 200
    assert {client.get(path).status_code for path in ("/", "/docs", "/health", "/static/page.js")} == {200}
    assert client.get("/openapi.json").json()["security"] == [{"key": []}]


@pytest.mark.parametrize("key", ["", " ", "two words", "line\n", "clé"])
def test_a_key_that_cannot_be_sent_stops_the_start(key):
    with pytest.raises(BiiscaError, match="BIISCA_API_KEY"):
        Access(key)


@pytest.fixture
def bound(monkeypatch):
    """The addresses that would have been bound. No socket is."""
    addresses = []
    monkeypatch.setattr(socket.socket, "bind", lambda _socket, address: addresses.append(address))
    return addresses


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1"])
def test_beyond_loopback_it_does_not_listen_without_a_key(bound, host):
    with pytest.raises(BiiscaError, match="--allow-no-key"):
        listen(host, 8000, Access())
    assert bound == []


def test_a_key_or_the_option_lets_it_listen_beyond_loopback(bound):
    listen("0.0.0.0", 8000, KEYED).close()
    listen("0.0.0.0", 8001, Access(), allow_open=True).close()
    assert bound == [("0.0.0.0", 8000), ("0.0.0.0", 8001)]
