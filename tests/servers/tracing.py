"""CrewAI's tracing service and an OpenTelemetry collector, in one."""

import gzip

from servers.base import Reply, Server


class TracingServer(Server):
    @property
    def environment(self):
        return {
            "CREWAI_TRACING_ENABLED": "true",
            "CREWAI_USER_PAT": "a-personal-token",
            "CREWAI_PLUS_URL": self.url,
            "CREWAI_DISABLE_TELEMETRY": "false",
            "CREWAI_DISABLE_TRACKING": "false",
            "OTEL_SDK_DISABLED": "false",
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"{self.url}/host",
        }

    def received(self, path=""):
        bodies = (request.body for request in self.requests if request.path.startswith(path))
        return b"".join(gzip.decompress(body) if body[:2] == b"\x1f\x8b" else body for body in bodies)

    def handle(self, request):
        if not request.path.endswith("/tracing/grants"):
            return Reply(body=b"" if request.path.endswith("/v1/traces") else {"trace_id": "1"})
        grant = {
            "tier": "authenticated",
            "token": "a-grant",
            "execution_uuid": request.json["execution_uuid"],
            "collector_url": f"{self.url}/tracing/v1/traces",
            "expires_at": "2999-01-01T00:00:00Z",
        }
        return Reply(body=grant)
