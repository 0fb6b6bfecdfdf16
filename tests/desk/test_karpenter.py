import ssl

import pytest
import trustme

from factcrew.desk.karpenter import ANNOTATION, PodMark
from factcrew.desk.log import log
from servers.base import Reply, Server
from support import until


class Cluster(Server):
    def handle(self, request):
        return Reply(body={})

    @property
    def marks(self):
        return [request.json["metadata"]["annotations"][ANNOTATION] for request in self.requests]


@pytest.fixture
def cluster(monkeypatch, write):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    for name, content in {
        "ca.crt": authority.cert_pem.bytes(),
        "namespace": "news",
        "token": "first",
    }.items():
        write(f"account/{name}", content)
    with Cluster() as server:
        server._http.socket = context.wrap_socket(server._http.socket, server_side=True)
        monkeypatch.setenv("FACTCREW_POD_NAME", "worker-0")
        monkeypatch.setenv("FACTCREW_SERVICE_ACCOUNT_DIR", "account")
        monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
        monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(server.port))
        yield server


def test_the_mark_is_cleared_at_start_and_held_until_the_last_run_ends(cluster, write):
    mark = PodMark()
    write("account/token", "rotated")
    with mark.held():
        with pytest.raises(RuntimeError), mark.held():
            raise RuntimeError
        assert cluster.marks == [None, "true"]
    assert cluster.marks == [None, "true", None]
    last = cluster.requests[-1]
    assert (last.path, last.headers["Authorization"]) == (
        "/api/v1/namespaces/news/pods/worker-0",
        "Bearer rotated",
    )


def test_a_failed_patch_is_a_warning_and_is_tried_again(cluster, monkeypatch):
    warnings = []
    monkeypatch.setattr(log, "warning", lambda text, *values: warnings.append(text % values))
    cluster.fail(Reply(403), after=1, times=1)
    with PodMark(retry_seconds=0.01).held():
        until(lambda: cluster.marks == [None, "true", "true"])
    assert len(warnings) == 1 and f"cannot set {ANNOTATION} on the pod worker-0 (403" in warnings[0]


def test_outside_a_pod_nothing_is_sent(cluster, monkeypatch):
    monkeypatch.delenv("FACTCREW_POD_NAME")
    with PodMark().held():
        assert cluster.requests == []
