"""How far a match by words can be trusted. The unit is one significant word of the prompt in a file's best chunk."""

from ctxsieve.finder.query import intent
from ctxsieve.finder.query.named_matches import NamedMatch
from ctxsieve.finder.query.prompt import Prompt
from ctxsieve.finder.query.ranking import Match, Ranker
from ctxsieve.finder.query.results import Pointer

_STRONG = 3.5
_MOST_WORDS = 0.75
_CLEAR_LEAD = 0.92  # the second file has less than this share of the first one's score


def is_about_code(prompt: Prompt, ranker: Ranker, matches: list[Match], confident: list[NamedMatch]) -> bool:
    """Is there enough to answer at all?"""
    likelihood = intent.search_likelihood(prompt)
    if any(match.mention.is_code or likelihood >= 0 for match in confident):
        return True
    relevant = [match for match in matches[:5] if any(not term.is_routine for term in match.terms)]
    if not relevant:
        return False
    evidence = max(_evidence(ranker, match) for match in relevant)
    if likelihood > 0 or any(mention.is_code for mention in prompt.mentions):
        evidence += 0.8
    # Words that the project lacks count against it, and so does the wording of a chore or of a reply.
    evidence -= 0.25 * sum(term.is_subject and term not in ranker.weights for term in prompt.query_terms)
    if likelihood < 0:
        evidence -= 1.8
    if intent.is_a_reply(prompt):
        evidence -= 1.2
    return evidence >= 1.4


def is_convincing(prompt: Prompt, ranker: Ranker, match: Match) -> bool:
    """Is it good enough to offer unasked? One place must have many of the prompt's words, or nearly all of a few."""
    matched = sum(term.is_subject for term in match.terms)
    has_most = matched >= 2 and matched >= _MOST_WORDS * prompt.subject_count
    return _evidence(ranker, match) >= _STRONG or (
        has_most and match.is_named and intent.search_likelihood(prompt) >= 0
    )


def has_clear_lead(pointers: list[Pointer]) -> bool:
    """Is the first a definition, and well ahead of the second?"""
    return bool(pointers[0].symbol) and all(other.score < _CLEAR_LEAD * pointers[0].score for other in pointers[1:2])


def _evidence(ranker: Ranker, match: Match) -> float:
    """A common word counts for little, as does a file or symbol that is named after the subject."""
    words = sum(1 if term.is_subject and not ranker.is_common(term) else 0.4 for term in match.terms)
    return words + 0.4 if match.is_named else words
