import re
import socket
from pathlib import Path

import pytest

from desk.harness import submit, upload
from factcrew.desk.store import tokens
from support import ROOT, process


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8000", "Origin": "http://127.0.0.1:8000"}, 202),
        ({"Host": "[::1]:8000"}, 202),
        ({"Host": "elsewhere.example"}, 403),
        ({"Host": "localhost.elsewhere.example", "Origin": "http://localhost.elsewhere.example"}, 403),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_on_loopback_foreign_hosts_and_origins_are_refused(client, headers, status):
    client.headers.update(headers)
    assert upload(client, "A draft.", "A source.").status_code == status
    assert client.get("/").status_code == (200 if status == 202 else 403)


def test_with_tokens_every_route_of_the_api_needs_one(open_desk):
    client = open_desk(require_tokens=True)
    paths = client.get("/openapi.json").json()["paths"]
    answered = {
        path
        for path, methods in paths.items()
        for method in methods
        if client.request(method, path, headers={"Authorization": "Bearer wrong"}).status_code != 401
    }
    assert answered == {"/healthz", "/api/session"}


def test_tokens_are_added_listed_hashed_and_revoked(database_url, database, open_desk, command):
    client = open_desk(require_tokens=True)
    client.headers["Host"] = "desk.example"
    token = command("token", "add", "night desk").out.strip()
    assert "has a token already" in command("token", "add", "night desk").err
    assert command("token", "list").out.startswith("night desk\t")
    with database.connect() as connection:
        assert token[3:] not in str(connection.exec_driver_sql("SELECT * FROM desk_tokens").all())
    assert (
        client.get("/api/desk", headers={"Authorization": f"Bearer {token}"}).json()["user"] == "night desk"
    )
    assert command("token", "revoke", "night desk").status == 0
    assert client.get("/api/desk", headers={"Authorization": f"Bearer {token}"}).status_code == 401
    assert command("token", "revoke", "night desk").status == 2


def test_a_session_is_a_cookie_that_other_sites_cannot_use(database, open_desk):
    client = open_desk(require_tokens=True)
    assert client.post("/api/session", json={"token": "wrong"}).status_code == 401
    cookie = client.post("/api/session", json={"token": tokens.add(database, "desk")}).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie
    run = submit(client, "A draft.", "A source.")
    assert client.delete(run, headers={"Origin": "https://elsewhere.example"}).status_code == 403
    client.delete("/api/session")
    assert client.get(run).status_code == 401


def test_beyond_loopback_it_will_not_start_without_a_token(command):
    result = command("serve", "--host", "0.0.0.0", "--port", "0", "--no-web")
    assert result.status == 2 and "factcrew token add NAME" in result.err


def test_a_port_in_use_is_explained(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = command("serve", "--port", taken.getsockname()[1], "--no-web")
    assert result.status == 2 and "choose another --host or --port" in result.err


def test_a_request_names_no_path_and_sets_nothing(client, write, checked, model):
    secret = str(write("secret.md", "The Ashford depot holds 100 crates.").absolute())
    assert "uploaded file" in client.post("/api/runs", data={"document": secret}).json()["detail"]
    named = client.post("/api/runs", files={"document": ("draft.md", "A draft.")}, data={"sources": secret})
    assert "paths and addresses are not read" in named.json()["detail"]
    run = checked("The Ashford depot holds 5 crates.", [(secret, "Nothing.")], model="local", web="true")
    assert "100 crates" not in client.get(run).text and model.asked("claims")
    assert client.get("/static/%2e%2e/settings.py").status_code == 404


def test_an_upload_of_unstated_length_is_limited_too(open_desk):
    opening = b'--b\r\nContent-Disposition: form-data; name="document"; filename="a.md"\r\n\r\n'
    response = open_desk(max_upload_mb=1).post(
        "/api/runs",
        content=iter([opening, b"x" * 1_000_001, b"\r\n--b--\r\n"]),
        headers={"Content-Type": "multipart/form-data; boundary=b"},
    )
    assert response.status_code == 413 and "limit of 1 MB" in response.json()["detail"]


def test_names_and_uploads_stay_text(client):
    run = submit(
        client, "A draft.", [("page.html", "<p>A.<script>alert(1)</script>")], name="a;b=é\u202e'.md"
    )
    assert client.get(f"{run}/corrected").headers["Content-Disposition"] == (
        "attachment; filename=\"a_b__ _.revised.md\"; filename*=UTF-8''a%3Bb%3D%C3%A9%20%27.revised.md"
    )
    headers = client.get(f"{run}/sources/1").headers
    assert (headers["Content-Type"], headers["X-Content-Type-Options"]) == (
        "text/plain; charset=utf-8",
        "nosniff",
    )


def test_the_page_may_load_nothing_from_elsewhere(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    for file in Path(ROOT, "crew/factcrew/desk/page").iterdir():
        assert set(re.findall(r"https?://[\w.]+", client.get(f"/static/{file.name}").text)) <= {
            "http://www.w3.org"
        }


def test_help_imports_no_part_of_the_service():
    imported = process("python", "-X", "importtime", "-m", "factcrew", "serve", "--help")
    assert "--max-queue" in imported.out and "argparse" in imported.err
    assert not re.search(r"\| +(fastapi|sqlalchemy|dbos|crewai|pydantic)\b", imported.err)
