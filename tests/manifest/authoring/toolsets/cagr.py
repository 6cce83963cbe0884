import math

from tooldefer.manifest.authoring import Argument, Claim, Fact, Toolset

toolset = Toolset("cagr")


@toolset.tool(
    start_value=Argument("number", "The value in the first year."),
    end_value=Argument("number", "The value in the last year."),
    start_year=Argument("year", "The first year.", where="claim"),
    end_year=Argument("year", "The last year.", where="claim"),
    claimed=Argument("number", "The result that the claim states."),
    decimal_places=Argument("places", "How many decimals the claim writes."),
    floats=True,
    unit="percent",
    oracle=lambda start_value, end_value, start_year, end_year: (
        100 * math.expm1(math.log(end_value / start_value) / (end_year - start_year))
    ),
)
def cagr(start_value, end_value, start_year, end_year):
    """Compound annual growth rate between two years, in percent."""
    if start_value <= 0 or end_year <= start_year:
        raise ValueError("there is no growth rate")
    return 100 * ((end_value / start_value) ** (1 / (end_year - start_year)) - 1)


def cagr_scene(rng):
    years = sorted(rng.sample(range(1995, 2025), 3))
    lines = [
        "| Item | " + " | ".join(f"{Fact(year)}" for year in years) + " |",
        "|---|---|---|---|",
    ]
    series = {}
    for item in rng.sample(["revenue", "exports", "payroll", "rent", "royalties", "interest"], 3):
        amounts = sorted(rng.sample(range(300, 9000), 3))
        series[item] = [
            Fact(amount, f"{item} in {year}") for amount, year in zip(amounts, years, strict=True)
        ]
        lines.append(f"| {item.title()} | " + " | ".join(map(str, series[item])) + " |")
    return "\n".join(lines), (years, series)


@toolset.claims(
    cagr,
    on=cagr_scene,
    wordings=[
        "{item} had a CAGR of {value}% between {start_year} and {end_year}.",
        "What was the CAGR of {item} from {start_year} to {end_year}? {value}%",
        "From {start_year} to {end_year}, {item} grew at a compound annual rate of {value}%.",
        "The compound growth rate of {item} between {start_year} and {end_year} was {value}%.",
        "{item} compounded at {value}% a year from {start_year} to {end_year}.",
        "How fast did {item} compound each year between {start_year} and {end_year}? {value}%",
        "Over {start_year}-{end_year}, the CAGR of {item} was {value}%.",
        "Between {start_year} and {end_year}, {item} showed annualised growth of {value}%.",
    ],
)
def cagr_claim(facts, rng):
    years, series = facts
    item = rng.choice(list(series))
    first, last = sorted(rng.sample(range(3), 2))
    start, end = series[item][first], series[item][last]
    rate = 100 * ((end.value / start.value) ** (1 / (years[last] - years[first])) - 1)
    return Claim(
        rate,
        start_value=start,
        end_value=end,
        start_year=years[first],
        end_year=years[last],
        item=item,
    )
