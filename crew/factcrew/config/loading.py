"""Reads and validates the YAML files. A mistake is reported with its file, line and remedy."""

import difflib
import os
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from factcrew.config.environment import packaged
from factcrew.config.specs import STAGES, Agents, Config, Named, Settings, Tasks
from factcrew.documents import decode
from factcrew.errors import ConfigError
from factcrew.runtime.saving import save

FILES = ("agents.yaml", "tasks.yaml", "settings.yaml")
# Keys that a user's file must have itself. Any other that it leaves out takes the packaged value, which is
# what keeps a copy made by an earlier release working.
_REQUIRED = ("role", "goal", "backstory", "description", "expected_output")

Model = TypeVar("Model", bound=BaseModel)


def load_config(folder: Path | None = None) -> Config:
    folder = folder or Path(os.environ.get("FACTCREW_CONFIG_DIR") or packaged("config"))
    if not (folder / FILES[0]).exists() and (folder / "config" / FILES[0]).exists():
        folder /= "config"
    has_settings = (folder / FILES[2]).exists()
    agents, tasks = _load(folder / FILES[0], Agents), _load(folder / FILES[1], Tasks)
    where = partial(_where, folder)
    return Config(
        folder=folder,
        agents=agents,
        tasks=tasks,
        settings=_load((folder if has_settings else packaged("config")) / FILES[2], Settings),
        task_order=_task_order(folder, agents, tasks),
        where=where,
    )


def _task_order(folder: Path, agents: Agents, tasks: Tasks) -> tuple[str, ...]:
    """The stages keep their order, and an added task runs after the one that it is written below."""
    after: dict[str, list[str]] = {stage.task: [] for stage in STAGES.values()}
    stage = None
    for name in _parse(folder / FILES[1])[1] if tasks.added else ():
        if name in after:
            stage = name
        elif stage:
            after[stage].append(name)
        else:
            raise ConfigError(
                f"{_where(folder, FILES[1], name)}: {name} comes before the claims are listed; move it below a stage"
            )
    order = tuple(name for stage, added in after.items() for name in (stage, *added))
    for name, task in tasks.added.items():
        if task.agent not in dict(agents):
            raise ConfigError(
                f'{_where(folder, FILES[1], name, "agent")}: agents.yaml has no "{task.agent}"; '
                f"add it, or name one of {', '.join(dict(agents))}"
            )
        for other in set(task.context or ()) - set(order[: order.index(name)]):
            raise ConfigError(
                f'{_where(folder, FILES[1], name, "context")}: no task "{other}" runs before {name}; name one that does'
            )
    return order


def _where(folder: Path, file: str, *keys: str) -> str:
    return f"{folder / file}:{_line(_parse(folder / file)[0], keys)}"


def unknown_key(place: str, key: str, parent: str, known: Sequence[str]) -> ConfigError:
    close = difflib.get_close_matches(key, known, 1)
    remedy = f'did you mean "{close[0]}"?' if close else f"remove it, or use one of {', '.join(known[:12])}"
    return ConfigError(f'{place}: unknown key "{key}"{f" in {parent}" if parent else ""}; {remedy}')


def copy_config(folder: Path) -> dict[Path, bool]:
    """Copies the packaged files into `folder`, keeping any that exist. Says of each whether it was written."""
    written = {folder / name: not (folder / name).exists() for name in FILES}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for target in filter(written.get, written):
            save(target, (packaged("config") / target.name).read_bytes())
    except OSError as error:
        raise ConfigError(
            f"{folder}: cannot write here ({error.strerror}); free some space or name a writable folder"
        ) from error
    return written


def _load(path: Path, model: type[Model]) -> Model:
    root, data = _parse(path)
    defaults = packaged("config") / path.name
    try:
        return model.model_validate(data if path == defaults else _merged(_parse(defaults)[1], data))
    except ValidationError as error:
        # A misspelt key is also a missing one; the misspelling is the better thing to report.
        for detail in error.errors():
            *parents, key = [step for step in detail["loc"] if isinstance(step, str)] or [""]
            parent = parents[-1] if parents else ""
            if detail["type"] == "extra_forbidden":
                place = f"{path}:{_line(root, detail['loc'])}"
                raise unknown_key(place, key, parent, _keys(model, parents)) from None
            written = map(str, detail["input"]) if detail["type"] == "missing" else ()
            for wrong in difflib.get_close_matches(key, list(written), 1, 0.7):
                raise unknown_key(f"{path}:{_line(root, [*parents, wrong])}", wrong, parent, [key]) from None
        first = error.errors()[0]
        raise ConfigError(f"{path}:{_line(root, first['loc'])}: {_explain(first)}") from None


def _keys(model: Any, parents: Sequence[str]) -> list[str]:
    for parent in parents:
        model = Named if "Named" in parents else model.model_fields[parent].annotation
    return list(model.model_fields)


def _parse(path: Path) -> tuple[yaml.Node | None, Any]:
    try:
        root, data = _read(decode(path.read_bytes(), str(path)))
        _refuse_duplicates(path, root, set())
        return root, deepcopy(data)
    except OSError as error:
        raise ConfigError(
            f"{path}: cannot read it ({error.strerror}); `factcrew init` writes a fresh copy"
        ) from None
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise ConfigError(
            f"{path}:{mark.line + 1 if mark else 1}: not valid YAML ({error.problem}); indent with spaces, "
            'close every quote and bracket, and put text that holds ": " in quotes'
        ) from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ConfigError(
            f"{path}:1: not valid YAML ({error}); `factcrew init` writes a fresh copy"
        ) from None


@lru_cache(16)
def _read(text: str) -> tuple[yaml.Node | None, Any]:
    """Every run reads the files again, and parsing them is slow."""
    return yaml.compose(text, yaml.SafeLoader), yaml.safe_load(text) or {}


def _refuse_duplicates(path: Path, node: yaml.Node | None, visited: set[int]) -> None:
    if isinstance(node, yaml.MappingNode) and id(node) not in visited:
        visited.add(id(node))
        seen = set()
        for key, value in node.value:
            if str(key.value) in seen:
                raise ConfigError(
                    f'{path}:{key.start_mark.line + 1}: "{key.value}" is given twice; remove one'
                )
            seen.add(str(key.value))
            _refuse_duplicates(path, value, visited)


def _merged(defaults: Any, own: Any) -> Any:
    if not isinstance(defaults, Mapping):
        return own
    if own is None:
        return defaults
    if not isinstance(own, Mapping):
        return own
    optional = {
        key: value
        for key, value in defaults.items()
        if key not in _REQUIRED and not (isinstance(value, Mapping) and value.keys() & _REQUIRED)
    }
    return optional | {key: _merged(defaults.get(key), value) for key, value in own.items()}


def _line(node: yaml.Node | None, location: Sequence[int | str]) -> int:
    line = 0
    for step in location:
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        for key, value in pairs:
            if key.value == str(step):
                line, node = key.start_mark.line, value
    return line + 1


def _explain(detail: ErrorDetails) -> str:
    *parents, key = [step for step in detail["loc"] if isinstance(step, str)] or ["the file"]
    where = f" in {parents[-1]}" if parents else ""
    if detail["type"] == "missing":
        return f'"{key}" is missing{where}; add it (`factcrew init` writes a complete file to copy from)'
    if detail["type"] == "model_type":
        return f'{key} must hold indented "key: value" lines; `factcrew init` writes a file to copy from'
    if detail["input"] in (None, ""):
        return f'"{key}"{where} is empty; give it a value'
    expected = detail["msg"].replace("Input should be", "make it").removeprefix("Value error, ")
    return f'"{key}"{where} is not valid; {expected.replace("a valid string", "text")}'
