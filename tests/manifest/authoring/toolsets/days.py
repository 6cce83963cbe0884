from datetime import date, timedelta

import numpy as np
from tooldefer.manifest.authoring import Argument, Claim, Fact, Toolset

toolset = Toolset("days", packages=["numpy"])


def count_days(start, end, inclusive, holidays=None):
    days = [start + timedelta(at) for at in range((end - start).days + inclusive)]
    return sum(day.weekday() < 5 and day not in (holidays or []) for day in days)


@toolset.tool(
    start=Argument("date", "The first date."),
    end=Argument("date", "The last date."),
    inclusive=Argument(
        "boolean",
        "Whether the last date counts.",
        choices={True: ["inclusive", "counting the last day"]},
        where="claim",
    ),
    holidays=Argument("dates", "Public holidays.", optional=True),
    claimed=Argument("number", "The result that the claim states."),
    unit="other",
    oracle=count_days,
)
def business_days(start, end, inclusive, holidays=None):
    """Count the business days from one date to another."""
    return np.busday_count(start, end + timedelta(inclusive), holidays=holidays or [])


def business_days_scene(rng):
    day = date(2015, 1, 1) + timedelta(rng.randrange(4000))
    steps = []
    for step in rng.sample(
        ["order", "survey", "hearing", "delivery", "audit", "payment", "appeal"], 3
    ):
        day += timedelta(rng.randint(4, 30))
        steps.append(Fact(day, f"the {step}"))
    lines = [f"On {step}, {step.name} took place." for step in steps]
    holidays = [Fact(day - timedelta(back)) for back in rng.sample(range(1, 40), rng.randint(0, 2))]
    lines += [f"{holiday} was a public holiday." for holiday in holidays]
    rng.shuffle(lines)
    return " ".join(lines), (steps, holidays)


@toolset.claims(
    business_days,
    on=business_days_scene,
    wordings=[
        "{end} came {value} business days after {start}, {inclusive}.",
        "How many business days passed from {start} to {end}, {inclusive}? {value}",
        "From {start} to {end} there were {value} working days ({inclusive}).",
        "{start} took place {value} business days before {end}.",
        "It took {value} business days to get from {start} to {end}, {inclusive}.",
        "How many working days lay between {start} and {end}? {value}",
        "The gap between {start} and {end} was {value} business days, {inclusive}.",
        "{start} preceded {end} by {value} working days.",
    ],
)
def business_days_claim(facts, rng):
    steps, holidays = facts
    start, end = sorted(rng.sample(steps, 2), key=lambda step: step.value)
    inclusive = rng.random() < 0.4
    days = count_days(start.value, end.value, inclusive, [holiday.value for holiday in holidays])
    return Claim(days, start=start, end=end, inclusive=inclusive, holidays=holidays)
