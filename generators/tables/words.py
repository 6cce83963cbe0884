"""What the words of a heading or a label say about the figures under it.

A word that is not listed proves nothing, so its figures get only claims that suit any number.
"""

import re

from msgspec import Struct


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d_])(?:{words})(?![^\W\d_])", re.IGNORECASE)


#: Nouns that name an amount of money.
MONEY_NOUNS = (
    r"revenues?|sales|turnover|income|earnings|profits?|loss(?:es)?|costs?|expenses?"
    r"|expenditures?|spending|spend|charges?|fees?|tax(?:es)?|assets?|liabilit(?:y|ies)|equity"
    r"|debts?|debtors|creditors|borrowings?|loans?|deposits?|cash|flows?|receivables?|payables?"
    r"|inventor(?:y|ies)|investments?|capital|reserves?|dividends?|interest|goodwill|depreciation"
    r"|amorti[sz]ation|compensation|salar(?:y|ies)|wages|benefits?|provisions?|payments?|proceeds"
    r"|budget|purchases|gains?|ebit(?:da)?|capex|opex|cogs|gdp|exports|imports|outlays|receipts"
)
#: Nouns for things that happen, which add up over rows and over time.
_EVENTS = (
    r"orders|visits|visitors|passengers|votes|incidents|accidents|fatalities|deaths|births|cases"
    r"|injuries|crimes|arrests|admissions|downloads|clicks|views|sessions|signups|trips|goals|wins"
    r"|tickets|transactions|shipments|bookings|returns|complaints|medals|quantity|qty|units sold"
    r"|^units$|calls|hurricanes|storms|fires|draws"
)
#: Nouns for things that exist at a time, which add up over rows only.
_HEADS = (
    r"population|employees|headcount|staff|workers|jobs|users|customers|subscribers|members"
    r"|students|pupils|residents|households|voters|men|women|stores|beds|seats|count|number of"
    r"|respondents|patients|inhabitants|people"
)
_OUTPUTS = r"generation|production|output|emissions|consumption"
_RAIN = r"precipitation|rainfall|snowfall"
_LEVELS = (
    r"price|average|avg|mean|median|min|max|minimum|maximum|frequency|speed|latency|expectancy"
    r"|density|height|weight|mass|length|width|depth|duration|distance|pressure|age|index"
)
_FRACTIONS = (
    r"percent\w*|pct|perc|rates?|ratios?|proportion|margins?|yield|growth"
    r"|share(?![ -](?:options?|capital|premium|awards?|based|buybacks?|repurchases?))"
)
_INTERVALS = (
    r"temp|temperature|tm(?:ax|in|ean)|tavg|anomaly|score|rating|elo|nps|ph|elevation|altitude"
    r"|change|variance|difference|dew ?point|wind ?chill|proz(?:ent)?"
    r"|diff|delta|deviation|log|magnitude|degrees|celsius|fahrenheit|°[CF]|direction|bearing"
)

MONEY = _any_of(f"{MONEY_NOUNS}|results?")
PER = re.compile(
    r"\bper\b(?! ?cent)|\bper ?cap|\b[ED]PS\b|\bprice\b(?<!fixed price)|\((?:cents|pence|p)\)",
    re.IGNORECASE,
)
PERCENT = re.compile(r"(?<![0-9] )(?<![0-9])%|\bper ?cent(?:age)?\b|\bpct\b", re.IGNORECASE)
#: In a table of money, these show that a row is in some other unit.
NOT_MONEY = re.compile(
    r"\b(?:number|no\.|count|shares|units|volumes?|days|hours|employees|headcount|staff|stores"
    r"|tonnes|tons|ratios?|times|multiple|cover(?:age)?|margins?|rates?|yield|return on|growth"
    r"|index|users|customers|subscribers|quantity)\b(?! costs?\b| expenses?\b)|\(x\)"
    r"|(?:\bto |/ ?)(?:\w+ )?(?:ebitda?|equity|capital|assets|sales|revenues?|earnings)$",
    re.IGNORECASE,
)
#: A noun that can be the subject of a claim as it stands.
MEASURE_NOUNS = (
    f"{MONEY_NOUNS}|{_OUTPUTS}|{_RAIN}|{_LEVELS}|{_FRACTIONS}|temp|temperature|anomaly|score"
    r"|rating|change|population|headcount|quantity|count|total|amount|value|balance|use|usage"
    r"|volume|area|size|capacity|turnout|attendance|employment|unemployment|humidity"
)
#: A plural that a claim counts: "the number of fatalities".
COUNTED = _any_of(f"{_EVENTS}|{_HEADS}")
#: The heading of a column that identifies or locates its rows.
IDENTIFIER = re.compile(
    r"(?:.* )?(?:notes?|refs?|u?u?ids?|codes?|key|zip|postcode|phone|fax|rank|ranking|position|pos"
    r"|sku|isbn|ean|fips|page|no|nr|number|version|lat|latitude|lon|lng|long|longitude|[xy] coord"
    r"|postal|tel|telephone|mobile|easting|northing|upc|gtin|barcode|iban|vin|serial)"
    r"\.?|(?:id|rank|code) .*|#|index|unnamed.*|row|seq|line|week|day|hour|weekday|place|[xy]"
    r"|year|(?:\w+ )?(?:date|timestamp)|(?:day|date|week) of \w+",
    re.IGNORECASE,
)
#: The heading of a column of periods.
TIME = _any_of(r"years?|yr|fy|jahr|date|datum|month|quarter|period|season|time|timestamp")
#: The heading of a column whose rows are things of one kind that have names of their own.
NAMED_THINGS = (
    r"country|state|county|city|town|province|district|nation|airline|company|firm|team|club"
    r"|player|employee|customer|supplier|school|hospital"
)
MEMBERS = _any_of(
    f"{NAMED_THINGS}|region|area|branch|shop|store|site|office|product|department|agency|division"
    r"|segment|sector|industry|source|channel|entity|location|species"
    r"|station|plant|factory|warehouse|farm|museum|venue|hotel|university|ward|borough|canton|geo"
)
#: The heading of a column that numbers records, such as orders.
RECORD_ID = re.compile(r"(?:\w+ )?(?:u?u?id|no\.?|number|ref|reference)", re.IGNORECASE)
#: The heading of a column whose rows are each a different measure.
METRICS = _any_of(r"metric|indicator|measure|kpi|variable|statistic|series|account|line item")
#: The heading of a column of figures that does not say what they measure.
GENERIC = re.compile(
    r"(?:obs )?values?|amounts?|figures?|data|actuals?|description|wert|", re.IGNORECASE
)
# South Africa is a country, and Southern Africa is not.
_BLOCS = (
    r"(?!south africa\b)(?:(?:north|south|east|west|south-?east)(?:ern)? |central |latin "
    r"|sub-saharan )?(?:europe|asia|africa|americas?|oceania|middle east)"
    r"(?:(?: and | & |[ -])(?:the )?(?:pacific|caribbean|central asia|north africa))?"
    r"|eu|eea|european union|euro ?(?:area|zone)|oecd|opec|asean|brics|g ?(?=7|20)|emea|apac"
    r"|benelux|nordics|arab world|global|worldwide|national|nationwide"
)
#: A label that covers other rows.
AGGREGATE = re.compile(
    r"\b(?:sub-?)?totals?\b|^(?:all|overall|world|sum|average|mean|median|of which)\b"
    r"|^(?:ins)?gesamt|^summe|^\("
    rf"|^(?:{_BLOCS})(?: ?[-(]? ?[0-9]|$| \()|^(?:high|low|(?:upper |lower )?middle)[ -]income"
    r"|\b(?:countries|economies|regions)\b",
    re.IGNORECASE,
)

_FRACTION = _any_of(f"{_FRACTIONS}|%")
_INTERVAL = _any_of(_INTERVALS)
_LEVEL = _any_of(_LEVELS)
_COUNT = _any_of(f"{_EVENTS}|{_HEADS}|^n$")
_RUNNING = _any_of(r"cumulative|cumul|cum|running")
_OUTPUT = _any_of(f"{_OUTPUTS}|^amount$|^total$")
# These start from nothing, but may as well be averages as amounts.
_SIZE = _any_of(r"area|size|volume|capacity|wind|calories|servings|lit(?:re|er)s|employment")
_PRECIPITATION = _any_of(_RAIN)
# Down a list of people or places these are mostly averages or one person's.
_PERSONAL = _any_of(r"income|earnings|salary|wages?|consumption")
_STOCK = _any_of(
    f"{_HEADS}|assets?|liabilit(?:y|ies)|equity|debts?|debtors|creditors|borrowings?|loans?"
    r"|deposits?|cash(?! (?:flow|provided|used|dividend))|receivables?|payables?|inventor(?:y|ies)"
    r"|investments?|capital|reserves?|goodwill|provisions?|balances?|outstanding|accumulated"
    r"|cumulative|ytd|running|to date|retained|deferred|beginning|opening|closing|at end|end of"
    r"|as (?:of|at)|carrying|property|equipment|allowances?"
    r"|stock(?!-based)|^n$|^total$"
)
_FLOW = _any_of(
    f"{_EVENTS}|{_OUTPUTS}|{_RAIN}|revenues?|sales|turnover|income|earnings|profits?|loss(?:es)?"
    r"|costs?|expenses?|expenditures?|spending|spend|charges?|fees?|tax(?:es)?|flows?|dividends?"
    r"|depreciation|amorti[sz]ation|compensation|salaries|wages|payments?|proceeds|budget"
    r"|purchases|gains?|ebit(?:da)?|capex|opex|cogs|exports|imports|outlays|receipts|ended"
)


class Nature(Struct, frozen=True):
    """Which arithmetic makes sense on some figures, besides comparing them."""

    #: Half of it is half as much: true of a price, but not of a temperature or a percentage.
    proportional: bool = True
    #: It adds up over like items at one time.
    adds: bool = False
    #: It adds up over periods, as sales do and a balance does not.
    accumulates: bool = False
    #: A word or a total shows all this. Otherwise it is only what holds for any number.
    known: bool = True

    @property
    def kind(self) -> str:
        """Its name for a person."""
        if self.adds or self.accumulates:
            return "amount"
        return "level" if self.known else "number"


IN_DOUBT = Nature(proportional=False, known=False)


def is_fraction(words: str) -> bool:
    """Whether the words name a percentage, a share or a rate."""
    return not PER.search(words) and _FRACTION.search(words) is not None


def level_nature(words: str) -> Nature | None:
    """The nature of figures that these words show not to add up, if they do."""
    if is_fraction(words) or _INTERVAL.search(words):
        return Nature(proportional=False)
    if PER.search(words) or _LEVEL.search(words) or _RUNNING.search(words):
        return Nature()
    return None


def amount_nature(words: str, context: str = "") -> Nature:
    """The nature of figures that are known to add up. `context` is what stands around the words."""
    if _STOCK.search(words):
        return Nature(adds=True)
    flows = _FLOW.search(words) or (_FLOW.search(context) and not _STOCK.search(context))
    return Nature(adds=True, accumulates=bool(flows))


def nature_of(words: str, *, whole_numbers: bool, down_a_list: bool) -> Nature:
    """The nature of figures of which nothing is known but their name."""
    if level := level_nature(words):
        return level
    if _PRECIPITATION.search(words):
        return Nature(accumulates=True)
    if down_a_list and _PERSONAL.search(words):
        return Nature()
    # A fraction of a death is a rate under another name.
    counted = whole_numbers and _COUNT.search(words)
    if counted or MONEY.search(words) or _OUTPUT.search(words):
        return amount_nature(words)
    return Nature() if _COUNT.search(words) or _SIZE.search(words) else IN_DOUBT
