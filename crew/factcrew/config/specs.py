"""The shape of the YAML files."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
)
from typing_extensions import Self

from factcrew.config.web import WebSettings
from factcrew.schema import Step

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


class Stage(NamedTuple):
    agent: str
    task: str


STAGES: dict[Step, Stage] = {
    "extract": Stage("claim_extraction_specialist", "extract_claims"),
    "research": Stage("evidence_search_researcher", "research_evidence"),
    "judge": Stage("fact_check_judge", "judge_claims"),
}


class Spec(BaseModel):
    """An agent or a task. The keys that are not fields here are CrewAI's, which `agents/keys.py` checks."""

    model_config = ConfigDict(extra="allow", frozen=True)

    @property
    def crewai_keys(self) -> dict[str, Any]:
        return self.model_extra or {}

    def own(self) -> Self:
        """Only what shapes a prompt and its answer."""
        names = [name for name in type(self).model_fields if name not in ("llm", "max_rpm")]
        return cast(Self, self.model_construct(**{name: getattr(self, name) for name in names}))


class AgentSpec(Spec):
    role: Text
    goal: Text
    backstory: Text
    llm: Text | None = None
    temperature: NonNegativeFloat | None = None
    max_tokens: PositiveInt | None = None
    max_rpm: PositiveInt | None = None
    use_system_prompt: bool = True


class Named(Section):
    name: Text
    args: dict[str, Any] = {}


class ResearcherSpec(AgentSpec):
    tools: list[Text | Named] = []
    max_iter: NonNegativeInt


class Agents(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True)
    __pydantic_extra__: dict[str, AgentSpec] = Field(init=False)

    claim_extraction_specialist: AgentSpec
    evidence_search_researcher: ResearcherSpec
    fact_check_judge: AgentSpec

    @property
    def added(self) -> dict[str, AgentSpec]:
        return self.model_extra or {}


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


class TaskSpec(Spec):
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


class AddedTask(Spec):
    description: Text
    expected_output: Text
    agent: Text
    context: list[Text] | None = None


class Tasks(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True)
    __pydantic_extra__: dict[str, AddedTask] = Field(init=False)

    extract_claims: ExtractTask
    research_evidence: ResearchTask
    judge_claims: JudgeTask

    @property
    def added(self) -> dict[str, AddedTask]:
        return self.model_extra or {}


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
    store_outputs: bool = False
    evidence_sources: list[Text | Named] = []


@dataclass(frozen=True)
class Config:
    agents: Agents
    tasks: Tasks
    settings: Settings
    folder: Path
    task_order: tuple[str, ...]
    where: Callable[..., str]  # "path:line" for a file's name and the keys that lead into it

    @property
    def has_crewai_keys(self) -> bool:
        return any(spec.crewai_keys for _, spec in (*self.agents, *self.tasks))

    @property
    def is_verbose(self) -> bool:
        return any(spec.crewai_keys.get("verbose") for _, spec in self.agents)

    @property
    def needs_whole_drafts(self) -> bool:
        """Whether anything of the user's sees a task's output, which must then be of more than a section."""
        watched = ("verbose", "step_callback", "callback", "output_file", "guardrail", "guardrails")
        specs = [spec for _, spec in (*self.agents, *self.tasks)]
        return bool(self.tasks.added) or any(spec.crewai_keys.get(key) for spec in specs for key in watched)

    @property
    def claims_per_call(self) -> int:
        return self.settings.chat.claims_per_call if self.tasks.judge_claims.prompts.takes_several else 1

    def for_extraction(self) -> "Config":
        """`factcrew extract` runs the first task alone, and nothing that was added."""
        agents = {stage.agent: getattr(self.agents, stage.agent) for stage in STAGES.values()}
        tasks = {stage.task: getattr(self.tasks, stage.task).own() for stage in STAGES.values()}
        return replace(
            self,
            agents=Agents.model_construct(**agents),
            tasks=Tasks.model_construct(**tasks),
            task_order=tuple(tasks),
        )
