"""The shape of the YAML files, and the options of one run."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class AgentSpec(Section):
    role: Text
    goal: Text
    backstory: Text


class Agents(Section):
    claim_extraction_specialist: AgentSpec
    evidence_search_researcher: AgentSpec
    fact_check_judge: AgentSpec


class TaskSpec(Section):
    description: Text
    expected_output: Text
    agent: str


class ExtractTask(TaskSpec):
    agent: Literal["claim_extraction_specialist"]


class ResearchTask(TaskSpec):
    agent: Literal["evidence_search_researcher"]


class JudgeTask(TaskSpec):
    agent: Literal["fact_check_judge"]


class Tasks(Section):
    extract_claims: ExtractTask
    research_evidence: ResearchTask
    judge_claims: JudgeTask


class LocalModels(Section):
    entailment: Text
    reranker: Text


class Settings(Section):
    local_models: LocalModels


@dataclass(frozen=True)
class Config:
    agents: Agents
    tasks: Tasks
    settings: Settings


@dataclass(frozen=True)
class Options:
    sources: tuple[str, ...] = ()
    config_dir: Path | None = None
    cache: bool = True
    as_of: date | None = None
