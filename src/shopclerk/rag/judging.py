"""Decides whether one of the best passages answers the question, comes near it, or neither."""

from collections.abc import Sequence
from dataclasses import dataclass

from shopclerk.models.knowledge import Passage, Text, Verdict
from shopclerk.rag import sentences
from shopclerk.rag.destinations import Terms, reworded, terms_for
from shopclerk.rag.embedding import Embedders
from shopclerk.rag.places import Place, places_in
from shopclerk.rag.ranking import CLEAR, RELEVANT, Match
from shopclerk.rag.subjects import FAR, Gap, WordComparer, occurs, subject_words
from shopclerk.rag.topics import covers_all_goods, topics_in

CONSIDERED = 8
READ = 2
WORTH_READING = 0.55
"""The search's score below which a passage is not read."""
TOO_FAR_BEHIND = 0.7
PLACE_BONUS = 0.4

# Confidence is about the log-odds that a passage answers, as fitted on the tuning questions.
LEAD_WEIGHT, READING_WEIGHT, READING_LEAD_WEIGHT, GAP_WEIGHT = 2.7, 0.35, 0.35, 2.5
ACROSS_LANGUAGES = 0.7
WEAKEST_RIVAL, WEAKEST_RIVAL_READING = 0.8, -5.0
"""A passage has no lead merely because the documents are few."""
GREATEST_LEAD, GREATEST_READING_LEAD = 0.6, 4.0
SURE = 1.0
NEAR = -2.2
CLEAR_LEAD = 0.2

NARROW_GAP, WIDE_GAP = 0.2, 0.28
"""Sizes of a `Gap`."""
FEW_WORDS = 4
"""In a question with no more, any one word can change the subject."""
SAME_MEANING = 0.25
READS_WELL, READS_VERY_WELL, READS_BEYOND_DOUBT = -1.5, 1.0, 3.5
"""Scores of the cross-encoder."""


@dataclass(frozen=True)
class Candidate:
    match: Match
    terms: Terms
    score: float

    @property
    def text(self) -> Text:
        excerpt = self.match.read.excerpt._replace(text=self.terms.text)
        return Text(excerpt.with_title, self.match.read.language)

    @property
    def heading(self) -> Text:
        return Text(self.match.read.excerpt.heading, self.match.read.language)

    def is_rival_of(self, other: "Candidate") -> bool:
        """The parts of one section are no rivals."""
        return self.match.passage.title != other.match.passage.title


@dataclass(frozen=True)
class Reading:
    candidate: Candidate
    question: Text
    score: float
    """The cross-encoder's."""
    gap: Gap


class Judge:
    """Weighs a passage's lead in the search, a cross-encoder's reading, and the words it lacks."""

    def __init__(self, embedders: Embedders) -> None:
        self._cross_encoder = embedders.cross_encoder
        self._words = WordComparer(embedders.for_words)

    def warm(self) -> None:
        self._cross_encoder.load()

    def best(self, question: Text, matches: Sequence[Match]) -> Passage | None:
        """The passage to quote, with its verdict. `matches` come best first."""
        if matches[0].is_vouched_for:
            return matches[0].passage.but(verdict="answer")
        places = places_in(question.text)
        candidates = _candidates(matches[:CONSIDERED], places)
        if not candidates:
            return None
        least = max(WORTH_READING, candidates[0].score - TOO_FAR_BEHIND)
        readings = [self._read(question, places, c) for c in candidates[:READ] if c.score >= least]
        if not readings:
            return None
        confidences = [_confidence(reading, readings, candidates) for reading in readings]
        confidence = max(confidences)
        reading = readings[confidences.index(confidence)]
        lead = _lead(reading, candidates)
        is_near = confidence >= NEAR or _stands_out(reading, candidates)
        if not is_near or self._is_about_something_else(reading, confidence, matches):
            return None
        is_sure = (
            (confidence >= SURE or (lead >= CLEAR_LEAD and self._asks_for_the_heading(reading)))
            and not reading.candidate.match.is_stray
            and not _may_be_for_another_place(reading.candidate, candidates, places)
            and self._has_the_same_subject(reading)
            and self._covers_what_is_asked(reading)
        )
        verdict: Verdict = "answer" if is_sure else "nearest"
        return reading.candidate.match.passage.but(verdict=verdict)

    def _read(self, question: Text, places: Sequence[Place], candidate: Candidate) -> Reading:
        question = reworded(question, places, candidate.terms)
        score = self._cross_encoder.score(question.text, candidate.text.text)
        if score is None:
            score = READS_WELL + (candidate.score - CLEAR) / READING_WEIGHT
        return Reading(candidate, question, score, self._words.gap(question, candidate.text))

    def _is_about_something_else(
        self, reading: Reading, confidence: float, matches: Sequence[Match]
    ) -> bool:
        """Whether a short question turns on a word that the documents never use.

        A policy may well cover goods that it does not name, but a yes about one product does not.
        """
        gap, question = reading.gap, reading.question
        is_general = covers_all_goods(question)
        if sentences.starts_with_yes_or_no(reading.candidate.terms.text) and not is_general:
            return gap.size >= NARROW_GAP and reading.score < READS_VERY_WELL
        fits = reading.score >= READS_WELL or (confidence >= SURE and gap.size < WIDE_GAP)
        if fits or len(subject_words(*question)) > FEW_WORDS:
            return False
        documents = " ".join(match.read.excerpt.with_title for match in matches)
        known = subject_words(documents, question.language) if gap.strangers else []
        unknown = (word for word in gap.strangers if not occurs(word, question.language, known))
        return any(not (is_general and self._words.names_goods(word)) for word in unknown)

    def _asks_for_the_heading(self, reading: Reading) -> bool:
        """As "What is your return policy?" does for "Returns", however the text below reads."""
        heading, question = reading.candidate.heading, reading.question
        if not topics_in(question) or topics_in(question) != topics_in(heading):
            return False
        return not (reading.gap.distance or self._words.gap(heading, question).distance)

    def _has_the_same_subject(self, reading: Reading) -> bool:
        """Not so "the guarantee on wheels" and "Frame guarantee", where each has its own word."""
        gap = reading.gap
        if reading.score >= READS_BEYOND_DOUBT:
            return True
        if sentences.starts_with_yes_or_no(reading.candidate.terms.text):
            return gap.distance <= SAME_MEANING
        if reading.score < READS_WELL and gap.size >= WIDE_GAP:
            return False
        if gap.distance < FAR or reading.score >= READS_VERY_WELL:
            return True
        return self._words.gap(reading.candidate.heading, reading.question).distance < FAR

    def _covers_what_is_asked(self, reading: Reading) -> bool:
        """A message's story may match a passage that says nothing on its question."""
        passage, (text, language) = reading.candidate.text, reading.question
        parts = sentences.of_message(text)
        asking = [Text(part, language) for part in parts if sentences.asks(part)]
        if len(parts) == 1 or not asking:
            return True
        return any(self._words.gap(part, passage).size < WIDE_GAP for part in asking)


def _candidates(matches: Sequence[Match], places: Sequence[Place]) -> list[Candidate]:
    """Without those that are all about other places than the ones asked about."""
    found = []
    for match in matches:
        terms = terms_for(places, match.read.excerpt.title, match.read.excerpt.text)
        if terms.text:
            score = match.passage.score + PLACE_BONUS * bool(terms.place)
            found.append(Candidate(match, terms, score))
    return sorted(found, key=lambda candidate: -candidate.score)


def _stands_out(reading: Reading, candidates: Sequence[Candidate]) -> bool:
    """By the search alone. The cross-encoder makes little of a terse passage."""
    own = reading.candidate
    is_on_topic = not topics_in(reading.question).isdisjoint(topics_in(own.heading))
    leads = _lead(reading, candidates, weakest_rival=0) >= CLEAR_LEAD
    return leads and (own.score >= RELEVANT or is_on_topic)


def _lead(
    reading: Reading, candidates: Sequence[Candidate], weakest_rival: float = WEAKEST_RIVAL
) -> float:
    rivals = [each.score for each in candidates if each.is_rival_of(reading.candidate)]
    return reading.candidate.score - max([weakest_rival, *rivals])


def _confidence(
    reading: Reading, readings: Sequence[Reading], candidates: Sequence[Candidate]
) -> float:
    own = reading.candidate
    rival_readings = [each.score for each in readings if each.candidate.is_rival_of(own)]
    reading_lead = reading.score - max([WEAKEST_RIVAL_READING, *rival_readings])
    return (
        LEAD_WEIGHT * min(_lead(reading, candidates), GREATEST_LEAD)
        + READING_WEIGHT * reading.score
        + READING_LEAD_WEIGHT * min(reading_lead, GREATEST_READING_LEAD)
        - GAP_WEIGHT * reading.gap.size
        - ACROSS_LANGUAGES * (own.text.language != reading.question.language)
    )


def _may_be_for_another_place(
    own: Candidate, candidates: Sequence[Candidate], places: Sequence[Place]
) -> bool:
    """A price that names no place is often the home country's, and "abroad" may be anywhere."""
    if not places or own.terms.place:
        return False
    others = (each.terms for each in candidates)
    has_other_terms = any(terms.place or terms.is_for_elsewhere for terms in others)
    return own.terms.is_partial or (own.terms.has_figures and has_other_terms)
