"""The "Ask Google" button."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from factcrew.desk.api.context import Id, RunId, Shared
from factcrew.desk.errors import NotFound
from factcrew.desk.google import second_opinion

router = APIRouter(tags=["evidence"])

# Google's markup needs its own styles and links. It gets no script, no request and no origin.
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'self'; sandbox allow-popups allow-popups-to-escape-sandbox"
)


@router.post("/runs/{run_id}/findings/{finding_id}/google", response_class=HTMLResponse)
def ask_google(desk: Shared, run_id: RunId, finding_id: Id) -> HTMLResponse:
    """Gemini's answer on the claim, as a page for whoever asked. Nothing of it is kept."""
    if not desk.google:
        raise NotFound("this desk does not ask Google; its operator can start it with --ask-google")
    finding = desk.reviews.card(run_id, finding_id).finding
    topic = desk.runs.detail(run_id).report.documents[0].brief.topic
    page = second_opinion(desk.google, finding, topic).encode(errors="replace")
    return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer"})
