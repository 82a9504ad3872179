"""The model's part in an analyst's turn: the tool loop, held to twelve steps and to its figures."""

from typing import Any

from shopclerk.agent.analyst.figure_check import unbacked_figure
from shopclerk.agent.analyst.session import MAX_STEPS, AnalystQuestion
from shopclerk.agent.analyst.suggestions import as_question
from shopclerk.agent.memory.jobs import latest_turns
from shopclerk.agent.model.prompting import with_context
from shopclerk.agent.model.tool_loop import ModelRun, ToolLoop
from shopclerk.agent.reply_check.check import MACHINE_TALK
from shopclerk.data import prompt
from shopclerk.llm.faults import Fault, ModelFailed
from shopclerk.llm.provider import Provider
from shopclerk.llm.usage import spent_on
from shopclerk.models.datasets import TABLE
from shopclerk.tools.analyst import ANALYST_TOOLS, MAX_LABELS_SHOWN
from shopclerk.tools.definition import AnyTool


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
            "rows": dataset.rows,
            "roles": dataset.roles.model_dump(),
            "columns": {
                c.name: list(c.counts)[:MAX_LABELS_SHOWN] or c.type for c in dataset.columns
            },
            "notes": dataset.notes,
            "route": question.route,
            "last_asked": last and as_question(last),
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
        return super().use(tool, arguments | {"dataset": dataset})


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
        said = [question.said, str(question.dataset.rows), *(m.text for m in question.history)]
        said += (str(step.arguments) for step in steps)
        if unbacked_figure(text, [step.result for step in steps], said):
            raise ModelFailed(Fault.UNBACKED, "a figure that no tool returned")
        return text
