import bz2
import json
import os
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from biisca.errors import BiiscaError
from biisca.research import downloading, sarc_originals
from biisca.research.corpora import read_corpus
from biisca.research.downloading import Source, download

CONTENT = b"one line\n" * 1000
COMMENTS = {
    name: {"text": text, "score": 1}
    for name, text in [
        ("p", "Bus is late"),
        ("q", 'Again, "}" \ud83d'),
        ("a", "Joy ☔"),
        ("b", "Sorry"),
        ("z", "Unused"),
    ]
}
SARC = {
    "/train-balanced.csv.bz2": bz2.compress(b"p q|a b|1 0\n"),
    "/test-balanced.csv.bz2": bz2.compress(b"p|b|0\n"),
    "/comments.json.bz2": bz2.compress(json.dumps(COMMENTS).encode()),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else None
        body = self.server.files.get(self.path)
        if body is None or isinstance(fault, int):
            self.send_error(fault or 404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"cut": body[:10], "changed": body[::-1], None: body}[fault])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    """Stands in for every corpus's real address."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.faults, server.requests = {"/folder/a.jsonl": CONTENT, **SARC}, [], []
        server.address = f"http://127.0.0.1:{server.server_port}"
        sources = {
            "figlang": Source(server.address, {"folder/a.jsonl": sha256(CONTENT).hexdigest()}),
            "sarc": Source(server.address, downloading.SOURCES["sarc"].files),
        }
        monkeypatch.setattr(downloading, "SOURCES", sources)
        monkeypatch.setattr(downloading, "PAUSES", (0, 0))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_file_is_fetched_once_with_progress(server, tmp_path):
    progress = []
    for _ in range(2):
        folder = download("figlang", tmp_path, on_progress=lambda *step: progress.append(step))
    assert (folder / "a.jsonl").read_bytes() == CONTENT
    assert server.requests == ["/folder/a.jsonl"]
    assert progress[-1] == ("a.jsonl", len(CONTENT), len(CONTENT))


@pytest.mark.parametrize(
    ("fault", "cause"), [(503, "503"), (429, "429"), ("cut", "broke off"), ("changed", "checksum")]
)
def test_a_passing_fault_is_retried_and_a_lasting_one_leaves_no_file(server, tmp_path, fault, cause):
    server.faults = [fault] * 5
    with pytest.raises(BiiscaError, match=cause):
        download("figlang", tmp_path)
    assert os.listdir(tmp_path / "figlang") == []
    assert (download("figlang", tmp_path) / "a.jsonl").read_bytes() == CONTENT


def test_a_missing_file_is_not_asked_for_again(server, tmp_path):
    server.files.clear()
    with pytest.raises(BiiscaError, match="404"):
        download("figlang", tmp_path)
    assert len(server.requests) == 1


def test_offline_the_message_says_where_a_copy_goes_and_the_copy_is_checked(server, tmp_path):
    server.shutdown()
    server.server_close()
    target = tmp_path / "figlang/a.jsonl"
    with pytest.raises(BiiscaError) as refusal:
        download("figlang", tmp_path)
    assert f"put a copy at {target}" in str(refusal.value)
    target.write_bytes(b"something else")
    with pytest.raises(BiiscaError, match="checksum is wrong"):
        download("figlang", tmp_path)
    target.write_bytes(CONTENT)
    assert download("figlang", tmp_path) == target.parent


@pytest.mark.parametrize("chunk", [70, 71, 97, 10_000])
def test_sarc_becomes_a_corpus_that_reproduce_reads(server, tmp_path, monkeypatch, chunk):
    monkeypatch.setattr(sarc_originals, "_CHUNK_CHARACTERS", chunk)
    download("sarc", tmp_path)
    corpus = read_corpus(tmp_path, "sarc")
    turns = (COMMENTS["p"]["text"], COMMENTS["q"]["text"])
    assert [(row.turns, row.reply, row.label) for row in corpus.train] == [(turns, "Joy ☔", 1), (turns, "Sorry", 0)]
    assert [(row.turns, row.reply) for row in corpus.test] == [(turns[:1], "Sorry")]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"<html>We have moved</html>", "not a bzip2 file"),
        (SARC["/comments.json.bz2"][:-20], "damaged"),
        (bz2.compress(b'{"p": {"text": "only one"}}'), "lacks the comment a"),
        (bz2.compress(b"[1, 2]"), "not one JSON object"),
    ],
)
def test_a_damaged_sarc_is_named_and_gives_no_corpus(server, tmp_path, body, cause):
    server.files["/comments.json.bz2"] = body
    with pytest.raises(BiiscaError, match=cause):
        download("sarc", tmp_path)
    assert not list(tmp_path.rglob("*.jsonl"))


def test_the_command_fills_the_users_cache_from_a_mirror(server, tmp_path, run_biisca):
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path), "HOME": str(tmp_path)}
    result = run_biisca("download", "sarc", "--mirror", server.address, env=environment)
    (train,) = tmp_path.rglob("train.jsonl")
    assert result.stdout == f"{train.parent}\n"
    assert "comments.json.bz2" in result.stderr


def test_an_unknown_corpus_or_kind_of_address_is_refused(server, tmp_path):
    with pytest.raises(BiiscaError, match="figlang or sarc"):
        download("imdb", tmp_path)
    with pytest.raises(BiiscaError, match="starts with http"):
        download("sarc", tmp_path, mirror="my-folder")
