"""A basket: amounts in several currencies, in one or two batches, and their exchange rates."""

from random import Random

from msgspec import Struct

from ..chance import between, magnitude, pick, some
from ..domain import BasketData
from ..family import Need, Setting, Unfit
from ..page import Mention, capital, listed, markdown, phrase_for, quote
from ..quantity import Unit, grouped, number
from .document import Document
from .notes import write_supplier_notes
from .passages import draw_pattern
from .writer import Writer

RATE_PLACES = 6

# Rough worth in US dollars; each basket moves them a little.
_WORTH = {
    "USD": 1.0,
    "EUR": 1.12,
    "GBP": 1.3,
    "CHF": 1.08,
    "CAD": 0.76,
    "AUD": 0.7,
    "NZD": 0.64,
    "SGD": 0.74,
    "SEK": 0.105,
    "NOK": 0.1,
    "DKK": 0.15,
    "PLN": 0.25,
    "CZK": 0.044,
    "JPY": 0.0082,
    "CNY": 0.145,
    "INR": 0.013,
    "MXN": 0.054,
    "BRL": 0.21,
    "ZAR": 0.06,
}
_HOME_NAMES = {"USD": "US dollars", "EUR": "euros", "GBP": "pounds sterling"}
_HOME_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}
_MOST_ENTRIES = {"easy": 3, "medium": 4, "hard": 5}
_RENDERINGS = ("table", "table", "sections", "sections", "bullets", "prose")


class ExchangeRate(Struct, gc=False):
    """What one unit of a currency is worth in the basket's common one."""

    currency: Mention
    #: In millionths. The common currency's is 1, and is not printed.
    value: Mention


class Entry(Struct, gc=False):
    """A named amount in some currency, with that currency's rate if the grounding gives it."""

    name: Mention
    amount: Mention
    currency: Mention
    rate: ExchangeRate | None

    @property
    def named(self) -> str:
        """Its name, marked as a phrase for it."""
        return phrase_for(self.name.text, self.name)

    @property
    def worth(self) -> int:
        """In the common currency, of which `Basket.worth_of_one` make one. Unfit without a rate."""
        if self.rate is None:
            raise Unfit
        return self.amount.units * self.rate.value.units


# A basket and its batches refer to each other, so with gc=False they would never be freed.
class Lot(Struct):
    """A topic: entries in two or more currencies that a claim names together."""

    scene: "Basket"
    entries: list[Entry]
    phrase: str
    #: A whole batch, not entries that are named one by one.
    batch: bool

    @property
    def has_all_rates(self) -> bool:
        """Whether every entry can be converted."""
        return all(entry.rate for entry in self.entries)

    def worths(self) -> list[int]:
        """Each entry's worth. Unfit if one has no rate."""
        return [entry.worth for entry in self.entries]

    def convertible(self) -> "Lot":
        """This lot if each entry has a rate, or else the batch in which each has."""
        return next(lot for lot in (self, *self.scene.batches) if lot.has_all_rates)


class Basket(Document):
    """The scene. Its one kind of topic is a Lot."""

    data: BasketData
    title: Mention
    noun: str
    nouns: str
    places: int
    #: The common currency.
    home: ExchangeRate
    batches: list[Lot]

    @property
    def worth_of_one(self) -> int:
        """How many units of an entry's worth make one of the common currency."""
        return 10 ** (self.places + RATE_PLACES)

    def home_unit(self, places: int = 0) -> Unit:
        """How a claim writes an amount in the common currency."""
        return Unit(places, noun=" " + self.home.currency.text)

    def item(self, name: str) -> str:
        """What a sentence calls the entry of this name, such as "the invoice from Oslo"."""
        return self._around(self.data.item, name)

    def _around(self, pattern: str, names: str) -> str:
        """A pattern filled with marked names. Its own words only say what the entries are."""
        before, _, after = pattern.partition("{name}")
        opening = before and self.about_entries(before.strip()) + " "
        closing = after and " " + self.about_entries(after.strip())
        return opening + names + closing

    def about_entries(self, words: str) -> str:
        """Words marked as said of all the entries, which the title names."""
        return phrase_for(words, self.title)

    def currency_name(self, rng: Random) -> str:
        """The common currency, by its code or in words."""
        code = self.home.currency.text
        return quote(code if rng.random() < 0.6 else _HOME_NAMES[code])

    def topic(self, kind: type, rng: Random, /) -> Lot:
        """Mostly a batch, and otherwise three entries by name."""
        if rng.random() < 0.75:
            return pick(rng, self.batches)
        entries = some(rng, [entry for batch in self.batches for entry in batch.entries], 3)
        if len({entry.currency.text for entry in entries}) < 2:
            raise Unfit
        plural = self.data.item.replace(self.noun, self.nouns, 1)
        names = listed([entry.named for entry in entries])
        return Lot(self, entries, self._around(plural, names), batch=False)


def make_basket(setting: Setting) -> Basket:
    """Draw a basket and write its grounding."""
    basket = Basket()
    writer = Writer(basket, setting)
    rng = setting.rng
    data = basket.data = pick(rng, writer.domain.baskets)
    basket.noun, basket.nouns = data.noun.split(" | ")
    basket.places = 2 if rng.random() < 0.25 and data.range[1] < 10**6 else 0

    home = pick(rng, ("USD", "USD", "EUR", "GBP"))
    writer.symbol = _HOME_SYMBOLS[home]
    basket.home = ExchangeRate(Mention(home), Mention("1", 10**RATE_PLACES))
    codes = [code for code in _WORTH if code != home]
    unrated, *foreign = rng.sample(codes, between(rng, 3, 5))
    rates = [_draw_rate(rng, code, home) for code in foreign]

    # One batch has every rate and the other lacks one, so a claim on either can be true or false.
    has_gap = Need.MISSING_RATE in setting.needs or rng.random() < 0.15
    names = rng.sample(data.batches, 2 if has_gap or rng.random() < 0.4 else 1)
    lacking = between(rng, 0, 1) if has_gap else None
    size = magnitude(rng, max(data.range[0], 1), data.range[1])
    basket.batches = []
    for index, name in enumerate(names):
        chosen = _rates_of_batch(basket, writer, rates, lacks_one=index == lacking)
        entries = [_draw_entry(basket, writer, size, rate, unrated) for rate in chosen]
        basket.batches.append(Lot(basket, entries, name, batch=True))

    labels = [Mention(name) for name in names]
    blocks = [_render_entries(basket, labels, writer), _render_rates(basket, rates, writer)]
    if rng.random() >= 2 / 3:
        blocks.reverse()
    suppliers = [entry.name.text for batch in basket.batches for entry in batch.entries]
    basket.title = Mention(data.title)
    heading = f"{basket.org}: {writer.page.mark(basket.title)}"
    notes = write_supplier_notes(writer, suppliers, (basket.noun, basket.nouns), size)
    writer.finish(heading, "\n\n".join(blocks), _remarks(basket, writer), notes)
    for batch, label in zip(basket.batches, labels, strict=True):
        batch.phrase = (
            f"the {basket.about_entries(basket.nouns)} in {phrase_for(label.text, label)}"
        )
    return basket


def _remarks(basket: Basket, writer: Writer) -> list[str]:
    """Sentences on how some entries were handled, each on another entry."""
    entries = [(batch, entry) for batch in basket.batches for entry in batch.entries]
    return [
        writer.sentence(
            "entry_remark",
            item=basket.data.item.format(name=entry.name.text),
            batch=batch.phrase,
            person=writer.names["person"],
        )
        for batch, entry in some(writer.rng, entries, writer.remarks)
    ]


def _draw_rate(rng: Random, code: str, home: str) -> ExchangeRate:
    worth = _WORTH[code] / _WORTH[home] * (0.92 + 0.16 * rng.random())
    if worth > 0.5:
        places = between(rng, 2, 4)
    elif worth > 0.02:
        places = 4
    else:
        places = 5
    rate = number(round(worth * 10**places), places)
    if rate.units == 10**places:
        # A call writes "1" for the common currency alone.
        raise Unfit
    rate.units *= 10 ** (RATE_PLACES - places)
    return ExchangeRate(Mention(code), rate)


def _rates_of_batch(
    basket: Basket, writer: Writer, rates: list[ExchangeRate], *, lacks_one: bool
) -> list[ExchangeRate | None]:
    """A rate for each entry of a batch, in which at least two currencies differ."""
    rng = writer.rng
    count = between(rng, 3, _MOST_ENTRIES[writer.difficulty])
    chosen: list[ExchangeRate | None] = [*some(rng, rates, 2)]
    chosen += [pick(rng, [*rates, basket.home]) for _ in range(count - 2)]
    if lacks_one:
        chosen[0] = None
    rng.shuffle(chosen)
    return chosen


def _draw_entry(
    basket: Basket, writer: Writer, size: float, rate: ExchangeRate | None, unrated: str
) -> Entry:
    code = rate.currency.text if rate else unrated
    dollars = size * (0.6 + 0.8 * writer.rng.random())
    units = int(dollars / _WORTH[code] * 10**basket.places) + 1
    name = writer.names.one_of(basket.data.names)
    return Entry(Mention(name), number(units, basket.places), Mention(code), rate)


def _render_entries(basket: Basket, batch_names: list[Mention], writer: Writer) -> str:
    rng, mark = writer.rng, writer.page.mark
    rendering = basket.rendering = pick(rng, _RENDERINGS)
    code_first = rng.random() < 2 / 3
    rows: list[list[str]] = []
    blocks: list[str] = []
    for batch_name, batch in zip(batch_names, basket.batches, strict=True):
        label = mark(batch_name, capital(batch_name.text.removeprefix("the ")))
        if rendering == "sections":
            rows.append([label + ":", ""])
        lines: list[str] = []
        for entry in batch.entries:
            name = mark(entry.name)
            code = mark(entry.currency)
            amount = mark(entry.amount, grouped(entry.amount.units, basket.places))
            money = f"{code} {amount}" if code_first else f"{amount} {code}"
            if rendering == "table":
                rows.append([name, label, code, amount])
            elif rendering == "sections":
                rows.append([name, money])
            elif rendering == "bullets":
                lines.append(f"- {name}: {money}")
            else:
                item = basket.data.item.format(name=name)
                lines.append(writer.sentence("basket_row", item=item, amount=money))
        if rendering == "bullets":
            blocks.append("\n".join([label, *lines]))
        elif rendering == "prose":
            opening = writer.sentence("batch_opening", batch=mark(batch_name), nouns=basket.nouns)
            blocks.append(" ".join([opening, *lines]))

    if rendering == "table":
        return markdown([[basket.data.header, "Part of", "Currency", "Amount"], *rows])
    if rendering == "sections":
        return markdown([[basket.data.header, "Amount"], *rows])
    return "\n\n".join(blocks)


def _render_rates(basket: Basket, rates: list[ExchangeRate], writer: Writer) -> str:
    rng, mark = writer.rng, writer.page.mark
    heading = writer.sentence("rates_heading")
    home = mark(basket.home.currency)
    cells = [[mark(rate.currency), mark(rate.value)] for rate in rates]
    layout = rng.random()
    if layout < 0.3:
        table = markdown([["Currency", f"{home} per unit"], *cells])
        return f"{heading}\n\n{table}"
    pattern = draw_pattern(rng, "rate")
    lines = [pattern.format(foreign=foreign, home=home, rate=rate) for foreign, rate in cells]
    if layout < 0.7:
        return f"{heading} {'; '.join(lines)}."
    return "\n- ".join([heading, *lines])
