"""Telling a prompt about code from a reply, a chore or a general question, which get no pointers."""

from __future__ import annotations

from ctxsieve.finder import cues
from ctxsieve.finder.anchors import Anchor
from ctxsieve.finder.prompt import Prompt
from ctxsieve.finder.ranking import Match, Ranker

# Evidence is counted in words that matter and that meet in one place.
_ENOUGH = 1.4
_WEAK = 0.4  # a common word that meets them; also a file or symbol that is named for the subject
_SEEKS = 0.8  # the prompt is worded as a search, or has something written as code
# Against: each word that the project lacks, the wording of a chore, and that of a reply.
_UNKNOWN, _CHORE, _REPLY = 0.25, 1.8, 1.2


def is_about_code(prompt: Prompt, ranker: Ranker, matches: list[Match], sure: list[Anchor]) -> bool:
    leaning = cues.leaning(prompt)
    if any(anchor.mention.is_code or leaning >= 0 for anchor in sure):
        return True
    if not (telling := [match for match in matches[:5] if any(not idea.is_routine for idea in match.met)]):
        return False
    evidence = max(_evidence(ranker, match) for match in telling)
    evidence += _SEEKS * (leaning > 0 or any(mention.is_code for mention in prompt.mentions))
    unknown = sum(idea.is_subject and idea not in ranker.weights for idea in prompt.ideas)
    return evidence - _UNKNOWN * unknown - _CHORE * (leaning < 0) - _REPLY * cues.is_a_reply(prompt) >= _ENOUGH


def _evidence(ranker: Ranker, match: Match) -> float:
    words = sum(1 if idea.is_subject and not ranker.is_everywhere(idea) else _WEAK for idea in match.met)
    return words + _WEAK * match.is_named
