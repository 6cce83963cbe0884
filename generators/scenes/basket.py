"""A basket: amounts in several currencies, in one or two batches, and the rates that convert them."""

from random import Random

from msgspec import Struct

from ..chance import between, magnitude, pick, some
from ..domain import BasketData
from ..family import Setting, Unfit
from ..page import Mention, capital, listed, markdown
from ..quantity import grouped, number
from .document import Document, Writer, passages

# Rough worth in US dollars; each basket moves them a little.
_WORTH = {
    **{
        "USD": 1.0,
        "EUR": 1.12,
        "GBP": 1.3,
        "CHF": 1.08,
        "CAD": 0.76,
        "AUD": 0.7,
        "NZD": 0.64,
        "SGD": 0.74,
    },
    **{
        "SEK": 0.105,
        "NOK": 0.1,
        "DKK": 0.15,
        "PLN": 0.25,
        "CZK": 0.044,
        "JPY": 0.0082,
        "CNY": 0.145,
    },
    **{"INR": 0.013, "MXN": 0.054, "BRL": 0.21, "ZAR": 0.06},
}
_CODES = tuple(_WORTH)
_HOMES = {"USD": "US dollars", "EUR": "euros", "GBP": "pounds sterling"}
_RATE_GAPS = frozenset(("basis_present", "basis_absent", "missing_evidence"))
RATE_PLACES = 6


class Rate(Struct, gc=False):
    currency: Mention
    #: In millionths. The common currency's is 1, and is not printed.
    value: Mention


class Entry(Struct, gc=False):
    name: Mention
    amount: Mention
    currency: Mention
    rate: Rate | None

    @property
    def worth(self) -> int:
        if self.rate is None:
            raise Unfit
        return self.amount.units * self.rate.value.units


# A basket and its batches refer to each other, so with gc=False they would never be freed.
class Lot(Struct):
    """Entries in two or more currencies that a claim names together."""

    scene: "Basket"
    entries: list[Entry]
    phrase: str
    #: A whole batch, not entries that are named one by one.
    batch: bool

    def convertible(self) -> "Lot":
        """This lot if each entry has a rate, or else the batch in which each has."""
        return next(
            lot for lot in (self, *self.scene.batches) if all(entry.rate for entry in lot.entries)
        )


class Basket(Document):
    data: BasketData
    noun: str
    nouns: str
    places: int
    home: Rate
    batches: list[Lot]

    def currency_name(self, rng: Random) -> str:
        code = self.home.currency.text
        return code if rng.random() < 0.6 else _HOMES[code]

    def topic(self, kind: type, rng: Random, /) -> Lot:
        if rng.random() < 0.75:
            return pick(rng, self.batches)
        entries = some(rng, [entry for batch in self.batches for entry in batch.entries], 3)
        if len({entry.currency.text for entry in entries}) < 2:
            raise Unfit
        names = listed([entry.name.text for entry in entries])
        return Lot(
            self,
            entries,
            self.data.item.replace(self.noun, self.nouns, 1).format(name=names),
            False,
        )


def make_basket(setting: Setting) -> Basket:
    basket = Basket()
    writer, rng = Writer(basket, setting), setting.rng
    data = basket.data = pick(rng, writer.domain.baskets)
    basket.noun, basket.nouns = data.noun.split(" | ")
    basket.places = 2 if rng.random() < 0.25 and data.range[1] < 10**6 else 0
    home = pick(rng, ("USD", "USD", "EUR", "GBP"))
    writer.symbol = {"USD": "$", "EUR": "€", "GBP": "£"}[home]
    basket.home = Rate(Mention(home), Mention("1", 10**RATE_PLACES))
    unrated, *foreign = rng.sample([code for code in _CODES if code != home], between(rng, 3, 5))
    rates = [_rate(rng, code, home) for code in foreign]

    # One batch has every rate and the other lacks one, so that a claim about either can be true or false.
    gap = not _RATE_GAPS.isdisjoint(setting.families) or rng.random() < 0.15
    names = rng.sample(data.batches, 2 if gap or rng.random() < 0.4 else 1)
    lacking = between(rng, 0, 1) if gap else -1
    size = magnitude(rng, max(data.range[0], 1), data.range[1])
    basket.batches = []
    for index, name in enumerate(names):
        count = between(rng, 3, {"easy": 3, "medium": 4, "hard": 5}[writer.difficulty])
        chosen: list[Rate | None] = [
            *some(rng, rates, 2),
            *[pick(rng, [*rates, basket.home]) for _ in range(count - 2)],
        ]
        if index == lacking:
            chosen[0] = None
        rng.shuffle(chosen)
        entries: list[Entry] = []
        for rate in chosen:
            code = rate.currency.text if rate else unrated
            amount = number(
                int(size * (0.6 + 0.8 * rng.random()) / _WORTH[code] * 10**basket.places) + 1,
                basket.places,
            )
            entries.append(
                Entry(Mention(writer.names.one_of(data.names)), amount, Mention(code), rate)
            )
        basket.batches.append(Lot(basket, entries, f"the {basket.nouns} in {name}", True))

    blocks = [_render_entries(basket, names, writer), _render_rates(basket, rates, writer)]
    sites = [entry.name.text for batch in basket.batches for entry in batch.entries]
    writer.finish(
        f"{basket.org}: {data.title}", "\n\n".join(blocks[:: pick(rng, (1, 1, -1))]), sites
    )
    return basket


def _rate(rng: Random, code: str, home: str) -> Rate:
    worth = _WORTH[code] / _WORTH[home] * (0.92 + 0.16 * rng.random())
    places = between(rng, 2, 4) if worth > 0.5 else 4 if worth > 0.02 else 5
    rate = number(round(worth * 10**places), places)
    if rate.units == 10**places:
        raise Unfit
    rate.units *= 10 ** (RATE_PLACES - places)
    return Rate(Mention(code), rate)


def _render_entries(basket: Basket, batches: list[str], writer: Writer) -> str:
    rng, marked, data = writer.rng, writer.page.mark, basket.data
    rendering = basket.rendering = pick(
        rng, ("table", "table", "sections", "sections", "bullets", "prose")
    )
    order = pick(rng, ("{0} {1}", "{0} {1}", "{1} {0}"))
    rows: list[list[str]] = []
    blocks: list[str] = []
    for name, batch in zip(batches, basket.batches, strict=True):
        label = capital(name.removeprefix("the "))
        cells = [
            (
                marked(e.name),
                marked(e.currency),
                marked(e.amount, grouped(e.amount.units, basket.places)),
            )
            for e in batch.entries
        ]
        if rendering == "table":
            rows += [[who, label, currency, amount] for who, currency, amount in cells]
        elif rendering == "sections":
            rows += [[label + ":", ""], *[[who, order.format(*money)] for who, *money in cells]]
        elif rendering == "bullets":
            blocks.append(
                "\n".join([label, *[f"- {who}: {order.format(*money)}" for who, *money in cells]])
            )
        else:
            sentences = [
                writer.sentence(
                    "basket_row", item=data.item.format(name=who), amount=order.format(*money)
                )
                for who, *money in cells
            ]
            blocks.append(" ".join([f"{capital(name)} has these {basket.nouns}.", *sentences]))
    headers = (
        [data.header, "Part of", "Currency", "Amount"]
        if rendering == "table"
        else [data.header, "Amount"]
    )
    return markdown([headers, *rows]) if rows else "\n\n".join(blocks)


def _render_rates(basket: Basket, rates: list[Rate], writer: Writer) -> str:
    rng, marked = writer.rng, writer.page.mark
    heading, home, layout = (
        writer.sentence("rates_heading"),
        marked(basket.home.currency),
        rng.random(),
    )
    cells = [[marked(rate.currency), marked(rate.value)] for rate in rates]
    if layout < 0.3:
        return f"{heading}\n\n{markdown([['Currency', f'{home} per unit'], *cells])}"
    pattern = pick(rng, passages()["rate"])
    lines = [pattern.format(foreign=foreign, home=home, rate=rate) for foreign, rate in cells]
    return f"{heading} {'; '.join(lines)}." if layout < 0.7 else "\n- ".join([heading, *lines])
