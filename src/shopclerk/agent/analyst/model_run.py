"""The model's part in an analyst's turn: the tool loop, held to twelve steps and to its figures."""

import re
from typing import Any

from shopclerk.agent.analyst.figure_check import unbacked_figure
from shopclerk.agent.analyst.parser.vocabulary import say
from shopclerk.agent.analyst.session import MAX_STEPS, AnalystQuestion
from shopclerk.agent.analyst.wording import as_question, size_of
from shopclerk.agent.memory.jobs import latest_turns
from shopclerk.agent.model.prompting import as_json, with_context
from shopclerk.agent.model.tool_loop import ModelRun, ToolLoop
from shopclerk.agent.reply_check.check import MACHINE_TALK
from shopclerk.data import prompt
from shopclerk.llm.faults import Fault, ModelFailed
from shopclerk.llm.provider import Provider
from shopclerk.llm.usage import spent_on
from shopclerk.models.datasets import KIND, LIVE, TABLE
from shopclerk.models.errors import BadInput
from shopclerk.tools.analyst import ANALYST_TOOLS, MAX_LABELS_SHOWN
from shopclerk.tools.definition import AnyTool

NAMES_THE_KIND = re.compile(rf"(?i)\b{KIND}\b")
COUNTING = re.compile(r"(?i)\b(?:count|count_if|sum|avg|mean|histogram)\s*\(")


class AnalystRun(ModelRun):
    def __init__(self, question: AnalystQuestion) -> None:
        # One long analysis must not pause the model for the shop's customers.
        super().__init__(question, MAX_STEPS, may_pause_model=False)
        self._question = question

    def opening(self) -> list[tuple[str, str]]:
        question, dataset = self._question, self._question.dataset
        last = question.state.last
        context = {
            "today": question.today.isoformat(),
            "dataset": dataset.name,
            "table": TABLE,
            "size": size_of(dataset),
            "roles": dataset.roles.model_dump(),
            "columns": {
                c.name: list(c.counts)[:MAX_LABELS_SHOWN] or c.type for c in dataset.columns
            },
            "notes": dataset.notes,
            "last_asked": last and as_question(last, dataset),
            "about_the_user": [f"{fact.key}: {fact.value}" for fact in question.profile.facts],
            "earlier_in_this_conversation": question.conversation.summary,
        }
        history = [(message.role, message.text) for message in latest_turns(question.history)]
        return [*history, with_context(question.said, context)]

    @property
    def is_over(self) -> bool:
        return len(self.work.steps) >= MAX_STEPS

    def use(self, tool: AnyTool, arguments: dict[str, Any]) -> str:
        if self.is_over:
            return ""
        dataset = arguments.get("dataset") or self._question.dataset.name
        arguments = arguments | {"dataset": dataset}
        query, is_live = str(arguments.get("sql", "")), str(dataset).strip().lower() == LIVE
        if is_live and COUNTING.search(query) and not NAMES_THE_KIND.search(query):
            self.work.note(tool.name, arguments, BadInput(say("doubt.for_the_model")))
            return as_json(self.work.steps[-1].result)
        return super().use(tool, arguments)


class AnalystModel:
    def __init__(self, provider: Provider) -> None:
        self._loop = ToolLoop(
            provider, ANALYST_TOOLS, prompt("analyst").format(max_steps=MAX_STEPS)
        )

    async def answer(self, question: AnalystQuestion) -> str | None:
        """`None` when the steps ran out."""
        run = AnalystRun(question)
        try:
            with spent_on("analyst"):
                text = (await self._loop.converse(run)).strip()
        except ModelFailed as failure:
            if failure.fault is not Fault.CALL_LIMIT:
                raise
            return None
        if run.is_over:
            return None
        if MACHINE_TALK.search(text.lower()):
            raise ModelFailed(Fault.UNBACKED, "a tool call written as text")
        earlier = (s for m in question.history if m.workings for s in m.workings.used_tools)
        steps = [step for step in (*list(earlier)[-MAX_STEPS:], *question.steps) if not step.failed]
        said = [question.said, str(question.today), *(m.text for m in question.history)]
        said += [size_of(question.dataset), *(str(step.arguments) for step in steps)]
        # A sum that the model made itself may be one of conversations and tickets.
        may_add = all(step.result.get("dataset") != LIVE for step in steps)
        if unbacked_figure(text, [step.result for step in steps], said, may_add=may_add):
            raise ModelFailed(Fault.UNBACKED, "a figure that no tool returned")
        return text
