"""What customers asked and no document answered, and the answers that staff write for it."""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import count

from shopclerk.db.database import Database
from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import BadInput
from shopclerk.models.knowledge import UnansweredGroup, UnansweredQuestion, gist
from shopclerk.services.knowledge import unanswered_queries
from shopclerk.services.knowledge.search import Knowledge
from shopclerk.settings import LiveConfig

QUESTIONS_READ = 2000
WORDINGS_GROUPED = 500
MAX_QUESTION_LENGTH = 200
MAX_ANSWER_LENGTH = 2000
NAME_LENGTH = 50


class UnansweredQuestions:
    def __init__(self, database: Database, knowledge: Knowledge, config: LiveConfig) -> None:
        self._database = database
        self._knowledge = knowledge
        self._config = config

    def count(self, caller: Caller) -> int:
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            return unanswered_queries.count(connection)

    def most_asked(self, caller: Caller, limit: int, offset: int = 0) -> list[UnansweredGroup]:
        """Of a long list, only the latest are read, and their most used wordings grouped."""
        caller.require(Role.STAFF)
        wordings = sorted(self._wordings(QUESTIONS_READ), key=len, reverse=True)[:WORDINGS_GROUPED]
        alike = self._knowledge.group([repeats[0].text for repeats in wordings])
        groups = [UnansweredGroup(wordings=[wordings[place] for place in each]) for each in alike]
        groups.sort(key=lambda group: (group.times, group.last_asked), reverse=True)
        return [self._for_staff(group) for group in groups[offset : offset + limit]]

    def answer(
        self, caller: Caller, message_ids: Collection[int], question: str, answer: str
    ) -> str:
        """Writes a document that those messages' wordings find, and gives its name."""
        from shopclerk.rag.splitting import compose

        caller.require_staff_admin()
        answer = "\n".join(answer.strip().splitlines())
        if not gist(question) or len(question) > MAX_QUESTION_LENGTH:
            raise BadInput(f"Give the question, in at most {MAX_QUESTION_LENGTH} characters.")
        if not gist(answer) or len(answer) > MAX_ANSWER_LENGTH:
            raise BadInput(f"Give the answer, in at most {MAX_ANSWER_LENGTH:,} characters.")
        chosen, source = self._chosen(message_ids), self._unused_name(question)
        wordings = [question, *(repeats[0].text for repeats in chosen)]
        self._knowledge.add(source, compose(question, answer, wordings))
        self._remove(chosen)
        self._knowledge.warm()
        return source

    def dismiss(self, caller: Caller, message_ids: Collection[int]) -> int:
        """Takes those messages' wordings off the list, until they are asked again."""
        caller.require_staff_admin()
        return self._remove(self._chosen(message_ids))

    def _wordings(self, limit: int | None = None) -> list[list[UnansweredQuestion]]:
        alike: dict[str, list[UnansweredQuestion]] = defaultdict(list)
        with self._database.read() as connection:
            for asked in unanswered_queries.latest_first(connection, limit):
                alike[gist(asked.text)].append(asked)
        return list(alike.values())

    def _chosen(self, message_ids: Collection[int]) -> list[list[UnansweredQuestion]]:
        ids = set(message_ids)
        if not ids:
            raise BadInput("Tick at least one wording.")
        chosen = [each for each in self._wordings() if any(a.message_id in ids for a in each)]
        if not chosen:
            raise BadInput("These questions have been answered or dismissed meanwhile.")
        return chosen

    def _remove(self, wordings: list[list[UnansweredQuestion]]) -> int:
        ids = [asked.message_id for repeats in wordings for asked in repeats]
        with self._database.write() as connection:
            unanswered_queries.remove(connection, ids)
        return len(ids)

    def _for_staff(self, group: UnansweredGroup) -> UnansweredGroup:
        """Wordings in the shop's first language, which staff read best, come first."""
        language = self._config.current().shop.languages[0]

        def is_foreign(repeats: list[UnansweredQuestion]) -> bool:
            return self._knowledge.language_of(repeats[0].text) != language

        group = group.but(wordings=sorted(group.wordings, key=is_foreign))
        found = self._knowledge.search(group.question, 1)
        return group.but(covered_by=found[0]) if found and found[0].is_answer else group

    def _unused_name(self, question: str) -> str:
        stem = "-".join(re.findall(r"[^\W_]+", question.lower()))[:NAME_LENGTH].rstrip("-")
        names = (f"answers/{stem}{f'-{n}' if n > 1 else ''}.md" for n in count(1))
        return next(name for name in names if self._knowledge.document(name) is None)
