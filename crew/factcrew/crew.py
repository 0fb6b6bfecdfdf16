"""Where `crewai chat` looks for a project's crew. Ours is in `integrations/crew.py`."""


def __getattr__(name: str) -> object:
    if name == "Factcrew":
        raise SystemExit(
            "factcrew has no chat, since a chat's answers would not be quote-checked; use `crewai run` or `factcrew mcp`."
        )
    raise AttributeError(name)
