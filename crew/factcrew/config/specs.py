"""The shape of the YAML files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
)

from factcrew.config.web import WebSettings

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def _holding(*slots: str) -> AfterValidator:
    def check(template: str) -> str:
        for slot in slots:
            if f"{{{slot}}}" not in template:
                raise ValueError(f"put {{{slot}}} back into it, or the model will not be sent that")
        return template

    return AfterValidator(check)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class AgentSpec(Section):
    role: Text
    goal: Text
    backstory: Text
    llm: Text | None = None
    temperature: NonNegativeFloat | None = None
    max_tokens: PositiveInt | None = None
    use_system_prompt: bool = True


class Named(Section):
    name: Text
    args: dict[str, Any] = {}


class ResearcherSpec(AgentSpec):
    tools: list[Text | Named] = []
    max_iter: NonNegativeInt


class Agents(Section):
    claim_extraction_specialist: AgentSpec
    evidence_search_researcher: ResearcherSpec
    fact_check_judge: AgentSpec


class Prompts(Section):
    system: Text
    retry: Text


class ExtractPrompts(Prompts):
    brief: Annotated[Text, _holding("text")]
    claims: Annotated[Text, _holding("sentences")]


class ResearchPrompts(Prompts):
    plan: Annotated[Text, _holding("claims")]
    grade: Annotated[Text, _holding("claims", "passages")]
    investigate: Annotated[Text, _holding("claim")]
    investigate_output: Text
    search_sources: Text
    search_web: Text
    read_page: Text
    nothing_found: Text
    unknown_address: Text


def _holding_claims(template: str) -> str:
    if "{claims}" not in template and "{claim}" not in template:
        raise ValueError("put {claims} back into it, or the model will not be sent that")
    return template


class JudgePrompts(Prompts):
    verdict: Annotated[Text, AfterValidator(_holding_claims), _holding("passages")]

    @property
    def takes_several(self) -> bool:
        """A prompt with the slot for one claim is sent one claim at a time."""
        return "{claim}" not in self.verdict


class TaskSpec(Section):
    description: Text
    expected_output: Text
    agent: str
    prompts: Any


class ExtractTask(TaskSpec):
    agent: Literal["claim_extraction_specialist"]
    prompts: ExtractPrompts


class ResearchTask(TaskSpec):
    agent: Literal["evidence_search_researcher"]
    prompts: ResearchPrompts


class JudgeTask(TaskSpec):
    agent: Literal["fact_check_judge"]
    prompts: JudgePrompts


class Tasks(Section):
    extract_claims: ExtractTask
    research_evidence: ResearchTask
    judge_claims: JudgeTask


class LocalModels(Section):
    entailment: Text
    reranker: Text


class ChatSettings(Section):
    parallel: PositiveInt
    timeout_seconds: PositiveFloat
    requests_per_minute: PositiveFloat | None
    evidence_characters: PositiveInt
    claims_per_call: PositiveInt


class Limits(Section):
    model_calls: NonNegativeInt | None = None
    searches: NonNegativeInt | None = None
    seconds: NonNegativeFloat | None = None
    patience_seconds: NonNegativeFloat | None = None


class Settings(Section):
    local_models: LocalModels
    chat: ChatSettings
    web: WebSettings
    limits: Limits
    tries: PositiveInt
    evidence_sources: list[Text | Named] = []


@dataclass(frozen=True)
class Config:
    agents: Agents
    tasks: Tasks
    settings: Settings
    folder: Path
