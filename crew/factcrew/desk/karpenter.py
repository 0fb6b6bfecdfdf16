"""Keeps Karpenter from moving a worker's pod while it has a run."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import requests

from factcrew.desk.log import log

ANNOTATION = "karpenter.sh/do-not-disrupt"
_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"


class PodMark:
    """Does nothing unless FACTCREW_POD_NAME is set. A failed patch is a warning, and is tried again."""

    def __init__(self, retry_seconds: float = 30) -> None:
        self._pod = os.environ.get("FACTCREW_POD_NAME")
        self._retry_seconds = retry_seconds
        self._retry: threading.Timer | None = None
        self._lock = threading.Lock()
        self._runs = 0
        self._marked: bool | None = None  # unknown: a crashed container leaves its mark on the pod
        self._count(0)

    @contextmanager
    def held(self) -> Iterator[None]:
        self._count(1)
        try:
            yield
        finally:
            self._count(-1)

    def _count(self, change: int) -> None:
        # Patching under the lock keeps a late "clear" from overtaking the next "set".
        with self._lock:
            self._runs += change
            wanted = self._runs > 0
            if not self._pod or wanted == self._marked:
                return
            if self._retry:
                self._retry.cancel()
            try:
                self._patch("true" if wanted else None)
                self._marked = wanted
            except (OSError, KeyError) as error:
                self._marked = None
                log.warning(
                    "warning: cannot %s %s on the pod %s (%s); its service account needs to patch pods",
                    *("set" if wanted else "clear", ANNOTATION, self._pod, error),
                )
                self._retry = threading.Timer(self._retry_seconds, self._count, [0])
                self._retry.daemon = True
                self._retry.start()

    def _patch(self, value: str | None) -> None:
        account = Path(os.environ.get("FACTCREW_SERVICE_ACCOUNT_DIR") or _ACCOUNT)
        # Read each time, since the token rotates.
        namespace, token = ((account / name).read_text().strip() for name in ("namespace", "token"))
        host, port = os.environ["KUBERNETES_SERVICE_HOST"], os.environ["KUBERNETES_SERVICE_PORT"]
        server = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        with requests.Session() as session:
            session.trust_env = False  # A proxy meant for the web cannot reach the cluster.
            session.patch(
                f"https://{server}/api/v1/namespaces/{namespace}/pods/{self._pod}",
                json={"metadata": {"annotations": {ANNOTATION: value}}},
                headers={"Authorization": f"Bearer {token}", "Content-Type": "application/merge-patch+json"},
                verify=str(account / "ca.crt"),
                timeout=5,
            ).raise_for_status()
