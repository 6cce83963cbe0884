"""The whitelist: each word and number of a claim is accounted for, or the call is not confirmed."""

import re
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from ..claims import Statement, outside
from ..documents import Document, Figure
from ..documents.figures import NARROWING
from ..lexicon import DOUBTS, GRAMMAR, MOVES, NEUTRAL, QUALIFIERS, RELATIONS, SCALES, any_of
from ..quantities import Quantity, same_currency
from ..words import Span, Word, read_words, stems_of
from .findings import Choice

_ALWAYS = (NEUTRAL | QUALIFIERS["about"] | GRAMMAR["totals"] | {"~", "≈", "="}) - {"large", "big"}
# These change what is asserted, so only a label that has them in the same place explains them.
_WEIGHTY = (
    (MOVES - {"gain", "gains"})
    | GRAMMAR["denials"]
    | GRAMMAR["unreal"]
    | RELATIONS["mean"]
    | RELATIONS["each"]
    | {"or", "least", "most", "before", "after", "until", "except", "excluding", "but", "half"}
)
_LEGAL_FORM = rf"(?i:{any_of(GRAMMAR['legal_forms'])})\b\.?"
_PROPER = r"[A-Z][\w&.-]*(?: (?:& |of |and )?[A-Z][\w&.-]*){0,4}"
_OWNER = re.compile(rf"{_PROPER}(?:,? {_LEGAL_FORM}(?:['’]s)?|['’]s\b|(?<=s)['’](?!\w))")
_ACTOR = re.compile(
    rf"(?:(?<=\b[Aa]t )|(?<=\bby )){_PROPER}"
    rf"|{_PROPER}(?= (?:report|record|present|show|saw|gives|attribut))"
)
_COMPANY = re.compile(r"[A-Z]\w+,? (?:Inc|Corp|Corporation|Ltd|Limited|LLC|plc|PLC)\b")
_FIRST_PERSON = re.compile(r"\b(?:[Ww]e|[Oo]ur|[Tt]he (?:Company|Group))\b")
_IN_OTHER_WORDS = re.compile(r"\bor(?= (?:[a-z]+ )?[#$€£0-9])")
_IDLE_PHRASE = re.compile(rf"\bin (?:{any_of(SCALES)})s\b|\b(?:how|as) (?:large|big)\b")
_THIRD_PARTY = re.compile(rf"\b{any_of(DOUBTS['third_parties'])}\b", re.IGNORECASE)
_DUE = re.compile(r"\bdue(?= (?:in|for|during|within) )")
_OWED = stems_of("payment obligation commitment maturity debt")
_NOUN_ENDINGS = ("ion", "ation", "ment")


def unexplained(
    statement: Statement, document: Document, choice: Choice, says: frozenset[str]
) -> list[Word]:
    """The words of a claim that neither the chosen figures nor its relation account for."""
    figures = choice.figures
    names = frozenset[str]().union(*(figure.names for figure in figures))
    context = choice.context.union(*{figure.context for figure in figures})
    spans = [found.span() for found in _IDLE_PHRASE.finditer(statement.outline)]
    spans += choice.explained
    if (names | context) & _OWED:
        spans += [found.span() for found in _DUE.finditer(statement.outline)]
    if figures and all(figure.quantity.percent for figure in figures):
        says |= {"proportion"}
    restated = [other for other in statement.others if restates(statement, other, choice)]
    spans += [other[:2] for other in restated]
    spans += [found.span() for found in _IN_OTHER_WORDS.finditer(statement.outline) if restated]
    asks = statement.claim.answer
    # A period is part of an address, but to a list of rows it is a value like any other.
    words = statement.words if choice.dated else statement.all_words
    left: list[Word] = []
    for word in outside(words, spans):
        if not word.stem or word.text in says or word.text in _ALWAYS:
            continue
        if word.text in GRAMMAR["asking"] and word.start < asks:
            continue
        if word.text in _WEIGHTY:
            is_explained = is_in_label(statement, word, figures)
            is_explained = is_explained or _is_captioned_average(statement, word, document, context)
        elif word.stem in names or _goes_with_a_name(statement, word, figures, names):
            is_explained = True
        else:
            is_explained = word.stem in context and not _has_units(statement, word)
            is_explained = is_explained and not _is_a_recipient(statement, word)
            is_explained = is_explained and not _narrows(statement, word, document, figures)
            is_explained = is_explained and not _names_a_neighbour(
                statement, word, document, choice
            )
        if not is_explained:
            left.append(word)
    if left:
        left = outside(left, _owners(statement, document, choice))
    if all(figure.position is not None for figure in figures):
        left = [
            word
            for word in left
            if not _describes(statement, word, document, choice, names | context)
        ]
    return left if "together" in says or choice.group else left + _loose_ands(statement, document)


def _goes_with_a_name(
    statement: Statement, word: Word, figures: tuple[Figure, ...], names: frozenset[str]
) -> bool:
    return (
        _is_derived(word, names)
        or _is_a_sort(statement, word, figures)
        or _links_to_a_column(statement, word, figures)
    )


def _is_captioned_average(
    statement: Statement, word: Word, document: Document, context: frozenset[str]
) -> bool:
    """As in "the average monthly number of staff", where the caption says just that."""
    after = [found.stem for found in statement.words if found.start == word.end + 1]
    is_captioned = word.text == "average" and bool(after) and {word.stem, *after} <= context
    return is_captioned and (word.stem, after[0]) in document.neighbours


def _links_to_a_column(statement: Statement, word: Word, figures: tuple[Figure, ...]) -> bool:
    """As "won" does in "Kenya won 2 more golds", where the golds are the figures' column."""
    if word.text not in RELATIONS["linking"] or not statement.outline.startswith(" #", word.end):
        return False
    nouns = [found.stem for found in statement.claim.words if found.start > word.end][:4]
    return bool(figures) and all(figure.column.words.intersection(nouns) for figure in figures)


def _is_derived(word: Word, names: frozenset[str]) -> bool:
    """As "expire" is said of a column "Expiration"."""
    is_verb = len(word.stem) > 4 and not word.text.endswith("s")
    return is_verb and any(word.stem + ending in names for ending in _NOUN_ENDINGS)


def _is_a_sort(statement: Statement, word: Word, figures: tuple[Figure, ...]) -> bool:
    """As "region" is in "the Asia region", where "Asia" is the name of a row or a column."""
    if word.text not in GRAMMAR["sorts"]:
        return False
    before = [found for found in statement.words if found.end + 1 == word.start]
    labels = [label for figure in figures for label in (figure.item, figure.column)]
    is_proper = bool(before) and statement.claim.text[before[0].start].isupper()
    return is_proper and any(before[0].stem in label.words for label in labels)


def _loose_ands(statement: Statement, document: Document) -> list[Word]:
    """In a claim that lists nothing, "and" joins two periods, or two words of a name."""
    outline, words = statement.outline, statement.all_words
    listing = re.search(r"\bbetween\b|[0-9]|\Z", outline)
    assert listing, "every text has an end"
    loose = [
        word
        for before, word, after in zip(words, words[1:], words[2:], strict=False)
        if word.text == "and"
        and outline[before.start] not in "@_"
        and word.start <= listing.start()
        and (before.stem, after.stem) not in document.neighbours
    ]
    if not loose:
        return []
    return outside(loose, [found.span() for found in _OWNER.finditer(statement.claim.text)])


def is_in_label(statement: Statement, word: Word, figures: tuple[Figure, ...]) -> bool:
    """Whether a word is part of one of these figures' labels, with the same word beside it."""
    words = statement.all_words
    at = words.index(word)
    around = set(pairwise(found.stem or found.text for found in words[max(at - 1, 0) : at + 2]))
    labels = {label for figure in figures for label in (figure.item, figure.section, figure.column)}
    return any(
        around & _neighbours(label.text) or (label.words == {word.stem} and word.text not in MOVES)
        for label in labels
    )


@lru_cache(maxsize=4096)
def _neighbours(label: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(word.stem or word.text for word in read_words(label)))


def _narrows(
    statement: Statement, word: Word, document: Document, figures: tuple[Figure, ...]
) -> bool:
    """Whether a word of the caption would make another thing of a label.

    "Non-audit" does that to "Total fees", and "operating" to the "income" of "Net income".
    """
    is_narrowing = word.stem.startswith("non") or word.stem in NARROWING
    if is_narrowing and any(figure.total and figure.item.words for figure in figures):
        return True
    following = [found.stem for found in statement.words if found.start == word.end + 1]
    labels = [figure.item.words for figure in figures if following]
    is_cut = any(following[0] in words and not words <= statement.stems for words in labels)
    return is_cut and (word.stem, following[0]) not in document.neighbours


def _is_a_recipient(statement: Statement, word: Word) -> bool:
    """Under the title "Bolt Ltd", exports are by Bolt, and not to it."""
    before = statement.outline[: word.start]
    is_proper = statement.claim.text[word.start].isupper()
    return is_proper and re.search(r"\b(?:sales|exports|payments|loans) to \Z", before) is not None


def _has_units(statement: Statement, word: Word) -> bool:
    around = (other for other in statement.others if other.start <= word.start < other.end)
    return any(map(_has_units_of_its_own, around))


def _has_units_of_its_own(quantity: Quantity) -> bool:
    return bool(quantity.percent or quantity.currency or quantity.scale != 1)


def _names_a_neighbour(
    statement: Statement, word: Word, document: Document, choice: Choice
) -> bool:
    """Whether a word of the caption is here the name of another row or column of the table."""
    said = statement.stems
    blocks = {figure.block for figure in choice.figures if not choice.group}
    # A row may be named with the words of its total, but one total not with another's.
    is_total = any(figure.total for figure in choice.figures)
    return any(
        word.stem in label.words and label.words <= said and (is_total or not label.total)
        for figure in document.figures
        if figure.block in blocks and figure.position is not None
        for label in (figure.item, figure.column, figure.section)
    )


def _owners(statement: Statement, document: Document, choice: Choice) -> list[Span]:
    """The spans that say whose figures these are, where the document is about that owner."""
    text = statement.claim.text
    blocks = {figure.block for figure in choice.figures}
    others = {
        stem
        for figure in document.figures
        if figure.position is not None or (figure.block in blocks and not choice.group)
        for stem in figure.item.words | figure.column.words | figure.section.words
    }
    spans: list[Span] = []
    for found in (*_OWNER.finditer(text), *_ACTOR.finditer(text)):
        stems = stems_of(re.sub(rf"\b{_LEGAL_FORM}", "", found[0]))
        if stems and stems <= others:
            continue
        # A filing says "we" and "the Company", and an extract of it may never give the name.
        is_the_writer = (
            _COMPANY.search(found[0])
            and _FIRST_PERSON.search(document.text)
            and not _COMPANY.search(document.text)
        )
        if is_the_writer or (stems <= document.words and not _is_another_party(stems, document)):
            spans.append(found.span())
    return spans


def _is_another_party(name: frozenset[str], document: Document) -> bool:
    """Whether the document brings in the name right beside a word such as "rival"."""
    text = document.text
    for found in _THIRD_PARTY.finditer(text):
        after = text[found.end() : found.end() + 40].split()[:3]
        before = text[max(found.start() - 40, 0) : found.start()].rpartition(". ")[2]
        is_said_to_be = re.search(r"(?:\bis|,) (?:an?|our|its) ", before)
        if name and name <= stems_of(" ".join([before if is_said_to_be else "", *after])):
            return True
    return False


def _describes(
    statement: Statement, word: Word, document: Document, choice: Choice, known: frozenset[str]
) -> bool:
    """Whether the document's prose has this word in the same phrase as the claim has.

    "Advisory fees" is accounted for where the row says "Advisory" and the prose says both words.
    A word that comes before the name would narrow it, as in "foreign revenue", so none is.
    """
    if word.text in _WEIGHTY or word.stem[0].isdigit():
        return False
    words = statement.all_words
    at = words.index(word)
    before = words[at - 1] if at else None
    if not before or before.stem not in known:
        return False
    blocks = {figure.block for figure in choice.figures}
    if any(word.stem in figure.names for figure in document.figures if figure.block in blocks):
        return False
    return (before.stem, word.stem) in document.neighbours


def restates(statement: Statement, other: Quantity, choice: Choice) -> bool:
    """Whether a further number of the claim is an operand in its own role, or their difference."""
    figures = choice.included
    if re.search(r"\b(?:the|these|those|all|of) \Z", statement.outline[: other.start][-8:]):
        # "The five schools" says how many there are.
        sizes = {len(choice.mask), sum(choice.mask)} if choice.mask else {len(figures)}
        if choice.group and other.printed in map(str, sizes) and not _has_units_of_its_own(other):
            return True
        if other.unit == "year" and other.number == len({found.period.year for found in figures}):
            return len(figures) > 2 or not statement.said & MOVES
    if choice.mask is not None or statement.claim.is_bound(other):
        return False
    outline = statement.outline
    before = re.sub(rf"{any_of(QUALIFIERS['about'])} \Z", "", outline[: other.start])
    meant = [figure for figure in figures if _is_same(other, figure.quantity, figure.headed)]
    dated = re.compile(r" (?:in|for|at|as of|during) (?:the )?@").match(outline, other.end)
    for found in statement.claim.periods:
        if dated and found.start == dated.end() - 1 and not before.endswith(" by "):
            meant = [figure for figure in meant if found.period.means(figure.period)]
    if len(figures) != 2 or figures[0].period == figures[1].period:
        # A clause of its own may have words that were taken to name the operands.
        if ", with " in before:
            return False
        return any(_is_beside_its_name(statement, other, figure, figures) for figure in meant)
    old, new = figures
    if before.endswith(("from ", "compared to ", "compared with ")):
        return old in meant
    if before.endswith(" to "):
        return new in meant
    if before.endswith(("(", ", ")) or not statement.said & MOVES:
        return bool(meant)
    difference = new.quantity._replace(printed=str(abs(new.quantity.number - old.quantity.number)))
    if re.search(rf"(?:\bby|\bor|\b{any_of(MOVES)}(?: of)?) \Z", before[-24:]):
        return _is_same(other, difference, new.headed) and not other.percent
    return bool(meant and dated)


def _is_beside_its_name(
    statement: Statement, other: Quantity, figure: Figure, figures: tuple[Figure, ...]
) -> bool:
    """In "fees of 40 and rent of 60", each number follows the name that it belongs to."""
    own = {
        found: found.names.difference(*(f.names for f in figures if f is not found))
        for found in figures
    }
    for word in reversed([word for word in statement.words if word.end <= other.start]):
        if owners := [found for found in figures if word.stem in own[found]]:
            return figure in owners
    return True


def _is_same(said: Quantity, printed: Quantity, headed: bool) -> bool:
    """Whether a claim's number is a printed one, in its unit or rounded in a larger scale."""
    units_agree = same_currency(said.currency, printed.currency) and said.unit in ("", printed.unit)
    if said.percent != printed.percent or not units_agree or said.partial:
        return False
    if said.number == printed.number and said.scale == 1 and (headed or printed.scale == 1):
        return True
    half_step = Decimal(said.scale).scaleb(-said.places) / 2 if said.scale > printed.scale else 0
    return abs(said.value - printed.value) <= half_step
