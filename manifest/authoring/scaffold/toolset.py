"""A toolset about dates and deadlines.

Edit it, then read its rows: tooldefer preview --toolset THIS_FOLDER
"""

from datetime import date, timedelta
from fractions import Fraction
from random import Random

from tooldefer.manifest.authoring import Argument, Claim, Fact, Toolset, Unfit

toolset = Toolset("deadlines")  # Add base="v1" to keep the built-in tools and families too.


# 1. Tools. Each returns the actual value, which the registry compares with `claimed`. The docstring
# and the arguments' descriptions become the prompt. The oracle gets the same value another way, and
# checks every row.
@toolset.tool(
    start=Argument("date", "The earlier date."),
    end=Argument("date", "The later date."),
    claimed=Argument("number", "The number of days in the claim."),
    unit="other",  # A sum would be in that of its "operands", and a share in "percent".
    oracle=lambda start, end: end.toordinal() - start.toordinal(),
)
def days_between_v1(start: date, end: date) -> int:
    """Check how many days lie between two dates."""
    if end < start:
        raise ValueError("end is before start")  # The call then fails, and decides nothing.
    return (end - start).days


@toolset.tool(
    start=Argument("date", "The date on which the period starts."),
    days=Argument("number", "Its length in days."),
    claimed=Argument("date", "The deadline in the claim."),
    unit="other",
    oracle=lambda start, days: date.fromordinal(start.toordinal() + int(days)),
)
def deadline_v1(start: date, days: Fraction) -> date:
    """Check the date on which a period of days ends."""
    if days.denominator != 1:
        raise ValueError("days is not a whole number")
    return start + timedelta(days=int(days))


# 2. A scene returns a grounding and its facts. A Fact in an f-string records where it stands.
# Draw only from rng.
STEPS = [
    "order",
    "survey",
    "hearing",
    "inspection",
    "delivery",
    "audit",
    "payment",
    "handover",
    "appeal",
    "ruling",
]
DUTIES = ["objection", "reply", "report", "refund", "repair", "notice"]
Facts = tuple[list[Fact], list[tuple[str, Fact, Fact]]]


def case_file(rng: Random) -> tuple[str, Facts]:
    """Some dated steps of a case, and two duties that fall due after them."""
    day = date(2015, 1, 1) + timedelta(rng.randrange(4000))
    steps = []
    for step in rng.sample(STEPS, rng.randint(3, 5)):
        day += timedelta(rng.randint(3, 90))
        steps.append(Fact(day, f"the {step}"))
    duties = []
    for duty in rng.sample(DUTIES, 2):
        step = rng.choice(steps)
        period = Fact(rng.randint(5, 120), f"the period for the {duty}", "{} days")
        duties.append((duty, step, period))
    lines = [
        rng.choice([f"On {step}, {step.name} took place.", f"The date of {step.name} was {step}."])
        for step in steps
    ]
    lines += [f"The {duty} is due {period} after {step.name}." for duty, step, period in duties]
    rng.shuffle(lines)  # Position must not tell which date is the earlier.
    return f"Case {rng.randint(100, 9999)}\n" + rng.choice(" \n").join(lines), (steps, duties)


# 3. Claims pick facts and give the true value. False values, labels, balance and deferred twins are
# made for you. In a wording, {value} is what the claim states and {start} is that fact's name.
# Train never sees wordings 7 and 8.
@toolset.claims(
    days_between_v1,
    on=case_file,
    wordings=[
        "{end} came {value} days after {start}.",
        "How many days passed between {start} and {end}? {value}",
        "{start} took place {value} days before {end}.",
        "From {start} to {end} there were {value} days.",
        "How long after {start} was {end}? {value} days",
        "The gap between {start} and {end} was {value} days.",
        "It took {value} days to get from {start} to {end}.",
        "{start} preceded {end} by {value} days.",
    ],
)
def gap(facts: Facts, rng: Random) -> Claim:
    """The days between two steps."""
    steps, _ = facts
    start, end = sorted(rng.sample(steps, 2), key=lambda step: step.value)
    days = (end.value - start.value).days
    # `wrong` is optional: a likely mistake.
    return Claim(days, start=start, end=end, wrong=[days + 1])


@toolset.claims(
    deadline_v1,
    on=case_file,
    wordings=[
        "The {duty} is due on {value}.",
        "When is the {duty} due? {value}",
        "The deadline for the {duty} is {value}.",
        "Counting from {start}, the {duty} falls due on {value}.",
        "On what date does {days} end? {value}",
        "{days} ends on {value}.",
        "The last day for the {duty} is {value}.",
        "Time for the {duty} runs out on {value}.",
    ],
)
def due_date(facts: Facts, rng: Random) -> Claim:
    """The day on which a duty falls due."""
    _, duties = facts
    duty, step, period = rng.choice(duties)
    return Claim(step.value + timedelta(period.value), start=step, days=period, duty=duty)


# 4. Twins of your own are optional: claims that look like a tool's, but must be deferred.
@toolset.twins(
    "multi_call",
    on=case_file,
    wordings=[
        "The deadline for the {duty} is {value} days after {first}.",
        "How many days after {first} is the {duty} due? {value}",
        "From {first} to the deadline for the {duty} there are {value} days.",
        "{first} took place {value} days before the {duty} falls due.",
    ],
    oracle=lambda first, start, days: start.toordinal() + days - first.toordinal(),
)
def days_until_due(facts: Facts, rng: Random) -> Claim:
    """The days from the first step to a deadline, which takes both tools."""
    steps, duties = facts
    first = steps[0]
    duty, step, period = rng.choice(duties)
    if first is step:
        raise Unfit  # That would be a plain look-up, so another scene is drawn.
    days = (step.value - first.value).days + period.value
    return Claim(days, first=first, start=step, days=period, duty=duty)
