import gzip
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from socketserver import StreamRequestHandler, TCPServer

import pytest

from netsvm.errors import NetsvmError
from netsvm.io import downloads
from netsvm.io.downloads import fetch, is_remote, local_path

BODY = gzip.compress(b"A\tB\n" * 1000)
WHOLE = (200, BODY, len(BODY))
BROKEN = {
    "dropped connection": (200, b"A\tB\n", 4000),
    "cut-off gzip": (200, BODY[:-9], len(BODY) - 9),
    "empty": (200, b"", 0),
    "busy": (503, b"", 0),
}


class Handler(BaseHTTPRequestHandler):
    """Gives the server's answers in turn, and the last one from then on."""

    def do_GET(self):
        answers, asked = self.server.answers, self.server.asked
        status, body, length = answers[min(len(asked), len(answers) - 1)]
        asked.append(self.path)
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.asked = [WHOLE], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("NETSVM_GEO_URL", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("accession", "address"),
    [
        ("GSE7390", "/series/GSE7nnn/GSE7390/matrix/GSE7390_series_matrix.txt.gz"),
        ("gse1456-gpl96", "/series/GSE1nnn/GSE1456/matrix/GSE1456-GPL96_series_matrix.txt.gz"),
        ("GPL96", "/platforms/GPLnnn/GPL96/annot/GPL96.annot.gz"),
    ],
)
def test_accessions_are_fetched_once(server, tmp_path, accession, address):
    for _ in range(2):
        path = fetch(accession, tmp_path)
    assert path == local_path(accession, tmp_path)
    assert (path.name, path.read_bytes()) == (Path(address).name, BODY)
    assert server.asked == [address]


@pytest.mark.parametrize("failure", BROKEN)
def test_a_broken_download_is_retried(server, tmp_path, failure):
    server.answers = [BROKEN[failure], WHOLE]
    assert fetch(f"{server.url}/a.gz", tmp_path).read_bytes() == BODY


@pytest.mark.parametrize("failure", BROKEN)
def test_a_broken_download_leaves_nothing(server, tmp_path, failure):
    server.answers = [BROKEN[failure]]
    with pytest.raises(NetsvmError, match=r"a\.gz could not be downloaded"):
        fetch(f"{server.url}/a.gz", tmp_path)
    assert len(server.asked) == 1 + downloads.RETRIES
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("answer", [(404, b"", 0), (200, b"<html>Log in", 12)])
def test_a_final_answer_is_not_retried(server, tmp_path, answer):
    server.answers = [answer]
    with pytest.raises(NetsvmError, match="GSE1456-GPL96"):
        fetch("GSE1456", tmp_path)
    assert len(server.asked) == 1
    assert list(tmp_path.iterdir()) == []


def test_places_in_the_cache(tmp_path):
    first, second = (local_path(f"http://127.0.0.1/a.tsv.gz?v={i}", tmp_path) for i in (1, 2))
    assert first != second
    assert first.name == second.name == "a.tsv.gz"
    assert local_path("http://127.0.0.1/..%2F..%2Fa", tmp_path).parent.parent == tmp_path
    assert not is_remote("data/GSE7390")
    assert fetch("data/a.tsv", tmp_path) == Path("data/a.tsv")


def test_import_is_light():
    code = "import sys, netsvm.io.downloads; print({'pandas', 'pooch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_cached_file_has_the_usual_permissions(server, tmp_path):
    (tmp_path / "usual").touch()
    cached = fetch(f"{server.url}/a.gz", tmp_path)
    assert cached.stat().st_mode == (tmp_path / "usual").stat().st_mode


@pytest.mark.parametrize(
    ("root", "kept"), [("html", False), ("Error", False), ("pathway", True), ("graphml", True)]
)
def test_xml_is_cached_only_if_it_is_a_network(server, tmp_path, root, kept):
    body = f'<?xml version="1.0"?>\n<!DOCTYPE {root}>\n<{root} xmlns="x"></{root}>'.encode()
    server.answers = [(200, body, len(body))]
    if kept:
        assert fetch(f"{server.url}/a.xml", tmp_path).read_bytes() == body
    else:
        with pytest.raises(NetsvmError, match="a web page"):
            fetch(f"{server.url}/a.xml", tmp_path)
        assert not list(tmp_path.iterdir())


class FtpHandler(StreamRequestHandler):
    """Serves one file, by as much of the protocol as a passive download needs."""

    def handle(self):
        with socket.create_server(("127.0.0.1", 0)) as data:
            high, low = divmod(data.getsockname()[1], 256)
            self.wfile.write(b"220 ready\r\n")
            for line in self.rfile:
                answer = "200 done"
                if line.startswith(b"PASV"):
                    answer = f"227 passive (127,0,0,1,{high},{low})"
                elif line == b"RETR /raw data/a_b.gz\r\n":
                    with data.accept()[0] as connection:
                        connection.sendall(BODY)
                    answer = "150 sending\r\n226 sent"
                elif line.startswith(b"RETR"):
                    answer = "550 no such file"
                self.wfile.write(f"{answer}\r\n".encode())


def test_ftp_with_a_percent_encoded_path(tmp_path):
    with TCPServer(("127.0.0.1", 0), FtpHandler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        folder = f"ftp://127.0.0.1:{server.server_address[1]}/raw%20data"
        try:
            assert fetch(f"{folder}/a%5Fb.gz", tmp_path).read_bytes() == BODY
            with pytest.raises(NetsvmError, match="550 no such file"):
                fetch(f"{folder}/c.gz", tmp_path)
        finally:
            server.shutdown()
