"""The manifests and the pod's mark on a real API server. Needs etcd, kube-apiserver and kubectl on PATH."""

import json
import shutil
import signal
import ssl
import subprocess
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
import trustme

from desk.harness import ended, free_port, held_after, submit
from factcrew.cli.arguments import parse
from factcrew.desk.karpenter import ANNOTATION
from support import ROOT, depots, until

pytestmark = pytest.mark.live


class Cluster:
    def __init__(self, port):
        self.port = port

    def run(self, *arguments, token="admin", stdin=None):
        access = [f"--server=https://127.0.0.1:{self.port}", "--certificate-authority=account/ca.crt"]
        own = [
            "--kubeconfig=kubeconfig",
            "--cache-dir=kube-cache",
            f"--token={token}",
            "--namespace=factcrew",
        ]
        command = ["kubectl", *access, *own, *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)

    def __call__(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    def get(self, *arguments):
        return json.loads(self("get", *arguments, "--output=json"))


@pytest.fixture
def kubectl(write):
    if missing := [name for name in ("etcd", "kube-apiserver", "kubectl") if not shutil.which(name)]:
        pytest.skip(f"not on PATH: {', '.join(missing)}")
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    write("account/ca.crt", authority.cert_pem.bytes())
    write("server.crt", certificate.cert_chain_pems[0].bytes())
    write("server.key", certificate.private_key_pem.bytes())
    write("tokens.csv", "admin,admin,admin,system:masters\n")
    write("kubeconfig", "")
    store, peers, cluster = (
        f"http://127.0.0.1:{free_port()}",
        f"http://127.0.0.1:{free_port()}",
        Cluster(free_port()),
    )
    etcd = f"""etcd --data-dir=etcd --listen-client-urls={store} --advertise-client-urls={store}
        --listen-peer-urls={peers} --initial-advertise-peer-urls={peers} --initial-cluster=default={peers}"""
    server = f"""kube-apiserver --etcd-servers={store} --bind-address=127.0.0.1 --secure-port={cluster.port}
        --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --service-cluster-ip-range=10.96.0.0/24
        --tls-cert-file=server.crt --tls-private-key-file=server.key --token-auth-file=tokens.csv
        --authorization-mode=RBAC --service-account-issuer=https://127.0.0.1
        --service-account-key-file=server.key --service-account-signing-key-file=server.key"""
    with ExitStack() as stack:
        log = stack.enter_context(Path("cluster.log").open("wb"))
        for command in (etcd, server):
            stack.callback(
                stack.enter_context(subprocess.Popen(command.split(), stdout=log, stderr=log)).kill
            )
        until(lambda: cluster.run("get", "--raw=/readyz").returncode == 0)
        yield cluster


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_the_manifests_apply_and_a_worker_marks_only_its_own_pod(
    kubectl, database_url, client, start, model, write
):
    kubectl("apply", "--kustomize", str(ROOT / "deploy"), "--validate=strict")
    # No controller runs here, so the test makes what the controllers would.
    kubectl("create", "serviceaccount", "default")
    for name in ("api", "worker"):
        template = kubectl.get("deployment", f"factcrew-{name}")["spec"]["template"]
        assert parse(template["spec"]["containers"][0]["args"]).command in ("serve", "worker")
        template["metadata"] |= {"name": name, "annotations": {ANNOTATION: "true", "other": "kept"}}
        kubectl("create", "--filename=-", stdin=json.dumps({"apiVersion": "v1", "kind": "Pod", **template}))
    token = kubectl(
        "create", "token", "factcrew-worker", "--bound-object-kind=Pod", "--bound-object-name=worker"
    )
    write("account/token", token)
    write("account/namespace", "factcrew")

    def refusal(*arguments):
        return kubectl.run(*arguments, token=token.strip()).stderr

    def patch(pod, change):
        # kubectl patch reads the pod first, which the worker's role does not allow.
        return httpx.patch(
            f"https://127.0.0.1:{kubectl.port}/api/v1/namespaces/factcrew/pods/{pod}?dryRun=All",
            json=change,
            headers={
                "Authorization": f"Bearer {token.strip()}",
                "Content-Type": "application/merge-patch+json",
            },
            verify=ssl.create_default_context(cafile="account/ca.crt"),
            trust_env=False,
        ).text

    until(lambda: "only its own pod" in patch("api", {"metadata": {"annotations": {"other": "changed"}}}))
    assert "only annotations" in patch("worker", {"metadata": {"labels": {"app": "factcrew-api"}}})
    assert "only annotations" in patch("worker", {"spec": {"activeDeadlineSeconds": 5}})
    assert "Forbidden" in refusal("get", "pods") and "Forbidden" in refusal("get", "secrets")

    def annotations():
        return kubectl.get("pod", "worker")["metadata"]["annotations"]

    worker = start(
        "worker",
        FACTCREW_POD_NAME="worker",
        FACTCREW_SERVICE_ACCOUNT_DIR="account",
        KUBERNETES_SERVICE_HOST="127.0.0.1",
        KUBERNETES_SERVICE_PORT=str(kubectl.port),
    ).ready()
    assert annotations() == {"other": "kept"}
    with held_after(model, 0):
        first, second = submit(client, *depots(2)), submit(client, *depots(3))
        until(lambda: worker.log.count(" started") == 2)
        client.post(f"{first}/cancel")
        worker.says("was cancelled")
        assert annotations() == {ANNOTATION: "true", "other": "kept"}
    assert ended(client, second)["status"] == "done"
    until(lambda: annotations() == {"other": "kept"})

    kubectl("delete", "rolebinding", "factcrew-mark-pod")
    until(lambda: "cannot patch" in patch("worker", {}))
    assert ended(client, submit(client, *depots(4)))["status"] == "done"
    assert f"warning: cannot set {ANNOTATION}" in worker.log
    worker.signal(signal.SIGTERM)
    assert worker.status() == 0
