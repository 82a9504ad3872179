"""The shop's documents: adding them, and finding the passages that answer a question."""

import re
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from heapq import nlargest
from pathlib import Path
from typing import TYPE_CHECKING

from loguru import logger

from shopclerk.db import key_values
from shopclerk.db.database import Database
from shopclerk.models.errors import BadInput, NotFound
from shopclerk.models.knowledge import (
    Document,
    DocumentText,
    Passage,
    Revision,
    StoredPassage,
    Text,
    gist,
)
from shopclerk.models.value import Clock
from shopclerk.rag.embedding import Embedders
from shopclerk.rag.encoding import EncodedQuery, PassageEncoder, unpack
from shopclerk.rag.grouping import QuestionGrouper
from shopclerk.rag.language import LanguageDetector
from shopclerk.rag.ranking import Match, choose, rank, score
from shopclerk.services.knowledge import document_queries

# The index, the judge and the splitter are imported on first use: their libraries load slowly.
if TYPE_CHECKING:
    from shopclerk.rag.judging import Judge
    from shopclerk.rag.overlay import OverlayIndex

CANDIDATES = 30
FEW = 5
BATCH = 128
STARTERS_ADDED = "starter_documents"
# PostgreSQL refuses NUL, the tokenizers refuse lone surrogates, and a terminal obeys escapes.
UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")


class Knowledge:
    """The shop's documents and the search over them.

    Safe to share between threads. Each search sees the changes of every process.
    """

    def __init__(
        self,
        database: Database,
        embedders: Embedders,
        detector: LanguageDetector,
        index_folder: Path,
        clock: Clock,
        starter_folder: Path | None = None,
    ) -> None:
        """The Markdown files in `starter_folder` are added on the database's first use."""
        self._database = database
        self._embedders = embedders
        self._encoder = PassageEncoder(embedders)
        self._grouping = QuestionGrouper(embedders.multilingual, self._encoder.likeness)
        self._detector = detector
        self._index_folder = index_folder
        self._clock = clock
        self._starter_folder = starter_folder
        self._index: OverlayIndex | None = None
        self._indexed_version: str | None = None
        self._is_saved = True
        self._indexing = threading.Lock()

    def add(
        self, source: str, text: str, on_progress: Callable[[float], None] = lambda share: None
    ) -> Revision:
        """Stores a Markdown document in place of any with that source, embedding what is new."""
        from shopclerk.rag.splitting import split

        text = UNPRINTABLE.sub("", "\n".join(text.splitlines()))
        excerpts = split(source, text)
        if not excerpts:
            raise BadInput("The document has no text apart from headings.")
        with self._database.read() as connection:
            before = document_queries.passages_of(connection, source)
            stored = document_queries.document(connection, source)
        known = {p.excerpt: p for p in before if p.embedding.embedded_by == self._encoder.name}
        count = sum(not excerpt.asked for excerpt in excerpts)
        if stored and stored.text == text.strip() and list(known) == excerpts:
            return Revision(passages=count, embedded=0, changed=False)

        usual = self.language_of(" ".join(excerpt.text for excerpt in excerpts))
        new = [(e, self.language_of(e.asked or e.text, usual)) for e in excerpts if e not in known]
        contents = {excerpt: (p.language, p.embedding) for excerpt, p in known.items()}
        for first in range(0, len(new), BATCH):
            batch = new[first : first + BATCH]
            for (excerpt, language), made in zip(batch, self._encoder.passages(batch), strict=True):
                contents[excerpt] = language, made
            on_progress((first + len(batch)) / len(new))
        with self._database.write() as connection:
            rows = [(excerpt, *contents[excerpt]) for excerpt in excerpts]
            document_queries.replace_document(connection, source, text, rows, self._clock())
        return Revision(passages=count, embedded=len(new), changed=True)

    def remove(self, source: str) -> None:
        self._add_starters()
        with self._database.write() as connection:
            if not document_queries.remove_document(connection, source):
                raise NotFound("document", source)

    def forget_wordings(self, messages: Iterable[str]) -> None:
        """Takes a customer's messages out of the wordings that staff's answers are found by."""
        gists = set(map(gist, messages)) - {""}
        with self._database.read() as connection:
            sources = {
                source
                for source, asked in document_queries.wordings(connection)
                if gist(asked) in gists
            }
        if not sources:
            return
        from shopclerk.rag.index import PassageIndex
        from shopclerk.rag.overlay import OverlayIndex
        from shopclerk.rag.splitting import without_wordings

        for document in filter(None, map(self.document, sources)):
            self.add(document.source, without_wordings(document.text, gists))
        # The index keeps the words of passages that are gone, so it is built afresh.
        with self._indexing:
            self._indexed_version = None
            self._index = self._caught_up(OverlayIndex.of(PassageIndex.empty(self._encoder.name)))
        self._save_index()

    def documents(self) -> list[Document]:
        self._add_starters()
        with self._database.read() as connection:
            return document_queries.list_documents(connection)

    def document(self, source: str) -> DocumentText | None:
        self._add_starters()
        with self._database.read() as connection:
            return document_queries.document(connection, source)

    def warm(self) -> None:
        """Does now what the next search would have to wait for."""
        self.search("Loads the index and the models, and measures their scales.")
        if not self._current_index().is_empty:
            self._judge.warm()
        self._save_index()

    def search(self, query: str, k: int = 3, language: str | None = None) -> list[Passage]:
        """The best passages, or none if the documents have nothing on the subject.

        Only the first can have the verdict that it is the answer, or the nearest to one.

        Of a passage and its translations only one is given: in the reader's `language` if there
        is one, or else in English. The reader's language defaults to the query's.
        """
        question, matches = self._matches(query, language, max(CANDIDATES, k))
        best = self._judge.best(question, matches) if matches else None
        others = choose([match.passage for match in matches], k)
        if best is None:
            return others
        others = [each for each in others if each != best.but(verdict="related")]
        return [best.but(language=best.language or self._detector.detect(best.text)), *others][:k]

    def answers(self, query: str, language: str | None = None) -> bool:
        """Whether a passage would be quoted as the answer. Stricter than finding something."""
        return any(passage.is_answer for passage in self.search(query, 1, language))

    def ranked(self, query: str) -> list[Passage]:
        """Every candidate, best first, however irrelevant, and with no verdict."""
        return [match.passage for match in self._matches(query, None, CANDIDATES)[1]]

    def group(self, questions: Sequence[str]) -> list[list[int]]:
        """The places of the questions that mean the same, in whichever language."""
        return self._grouping.of(questions)

    def language_of(self, text: str, likely: str | None = None) -> str | None:
        return self._detector.detect(text) or likely or ("en" if text.isascii() else None)

    @cached_property
    def _judge(self) -> "Judge":
        from shopclerk.rag.judging import Judge

        return Judge(self._embedders)

    def _matches(self, query: str, reader: str | None, depth: int) -> tuple[Text, list[Match]]:
        """The part of the query that was searched by, and its candidates."""
        from shopclerk.rag.destinations import with_countries
        from shopclerk.rag.focus import focus

        query = UNPRINTABLE.sub("", query)
        language = self.language_of(query, reader)
        index = self._current_index()
        if index.is_empty or not any(character.isalnum() for character in query):
            return Text(query, language), []

        def encode(text: str) -> EncodedQuery:
            return self._encoder.question(with_countries(text, language), language)

        def best_score(text: str) -> float:
            question = encode(text)
            return max(self._scored(question, index.candidates(question, FEW)).values(), default=0)

        asked = focus(query, language, best_score)
        question = encode(asked)
        scored = self._scored(question, index.candidates(question, depth))
        # A translation can be far from the question, but it is near the passage that was found.
        best = nlargest(FEW, scored, key=scored.__getitem__)
        foreign = (one for one in best if one.language != (reader or language))
        alike = {each for one in foreign for each in index.alike(unpack(one.embedding.vector), FEW)}
        scored |= self._scored(question, dict.fromkeys(alike - {one.id for one in scored}, 0))
        matches = rank(self._encoder, question, scored, reader or language, query)
        return Text(asked, language), matches

    def _scored(
        self, question: EncodedQuery, keyword_matches: Mapping[int, float]
    ) -> dict[StoredPassage, float]:
        with self._database.read() as connection:
            found = document_queries.passages_by_id(
                connection, keyword_matches.keys(), self._encoder.name
            )
        return {p: score(self._encoder, question, p, keyword_matches[p.id]) for p in found}

    def _current_index(self) -> "OverlayIndex":
        from shopclerk.rag.index import PassageIndex
        from shopclerk.rag.overlay import OverlayIndex

        with self._indexing:
            self._add_starters()
            is_first = self._index is None
            index = self._index or OverlayIndex.of(
                PassageIndex.load(self._index_folder, self._encoder.name)
            )
            index = self._index = self._caught_up(index)
        if is_first:
            self._save_index()
        return index

    def _caught_up(self, index: "OverlayIndex") -> "OverlayIndex":
        with self._database.read() as connection:
            if document_queries.version(connection) == self._indexed_version:
                return index
        self._reembed()
        with self._database.read() as connection:
            # The version is read first, so the next search notices a change that comes meanwhile.
            version = document_queries.version(connection)
            fetch = partial(document_queries.passages_in, connection, model=self._encoder.name)
            updated = index.updated(document_queries.revisions(connection), fetch)
        self._indexed_version = version
        self._is_saved &= updated.base is index.base
        return updated

    def _save_index(self) -> None:
        """Searches go on meanwhile. A file that lags behind only makes the next start slower."""
        if self._index and not self._is_saved:
            self._is_saved = True
            self._index.base.save(self._index_folder)

    def _add_starters(self) -> None:
        if (folder := self._starter_folder) is None:
            return
        with self._database.read() as connection:
            is_done = key_values.get(connection, STARTERS_ADDED)
        if not is_done:
            for file in sorted(folder.glob("*.md")):
                self.add(file.name, file.read_text(encoding="utf-8"))
            with self._database.write() as connection:
                key_values.put(connection, STARTERS_ADDED, "yes")
        self._starter_folder = None

    def _reembed(self) -> None:
        """Replaces the vectors of other models in batches, so that an interruption loses little."""
        model = self._encoder.name
        while True:
            with self._database.read() as connection:
                stale = document_queries.embedded_by_others(connection, model, BATCH)
            if not stale:
                return
            logger.info("The embedding model changed. Embedding {} passages again.", len(stale))
            embeddings = self._encoder.passages([(p.excerpt, p.language) for p in stale])
            with self._database.write() as connection:
                document_queries.replace_embeddings(
                    connection, dict(zip(stale, embeddings, strict=True))
                )
