"""Addresses, files and a label feed on loopback, for the tests of labels."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from ethgraph.cli import app
from ethgraph.home import Home
from ethgraph.labels.resolve import resolve
from ethgraph.pipeline import labels
from ethgraph.pipeline.setup import init
from ethgraph.warehouse.writer import writer


def address(number):
    return f"0x{number:x}".ljust(41, "e") + "f"


A, B, C, D = map(address, range(1, 5))


def write(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def load(home, path, *lines):
    """Writes and imports a file, and returns its summary."""
    (summary,) = labels.import_files(home, [write(path, *lines)]).files
    return summary


def query(home, sql):
    with writer(home) as db:
        resolve(db, home)
        return db.execute(sql).fetchall()


def resolved(home, columns="category"):
    rows = query(home, f"SELECT address_text(address), {columns} FROM resolved_labels")
    return {row[0]: row[1] if len(row) == 2 else row[1:] for row in rows}


def command(home, *arguments):
    """Runs `ethgraph labels ...` in this process, and returns what it printed."""
    arguments = ["labels", *map(str, arguments), "--home", str(home.root)]
    done = CliRunner().invoke(app, arguments, env={"ETHGRAPH_HOME": None}, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def home_with(folder, chain="ethereum", **settings):
    """The home in this folder, with these label settings from now on."""
    Home(folder).settings_file.unlink(missing_ok=True)
    return init(Home(folder), chain=chain, labels=settings)


@pytest.fixture
def web():
    """A server. `pages` maps a path with its query to a body or a status, and `asked` lists the requests."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            page = server.pages.get(self.path, 404)
            status, body = (page, b"") if isinstance(page, int) else (200, page)
            body = body.encode() if isinstance(body, str) else body
            self.send_response(status)
            self.send_header("Content-Length", str(len(body) + server.missing_bytes))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.asked, server.missing_bytes = {}, [], 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
