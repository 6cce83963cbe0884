from decimal import Decimal

from tooldefer.manifest.authoring import Argument, Claim, Fact, Toolset

toolset = Toolset("trips")


@toolset.tool(
    distance=Argument("number", "The distance in km."),
    hours=Argument("number", "The time taken, in hours."),
    claimed=Argument("number", "The speed in the claim."),
    decimal_places=Argument("places", "How many decimals the claim writes."),
    unit="other",
    oracle=lambda distance, hours: 1 / (hours / distance),
)
def speed_v1(distance, hours):
    """Check an average speed in km/h."""
    return distance / hours


def logbook(rng):
    trips, lines = [], []
    for town in rng.sample(
        ["Bergen", "Cork", "Delft", "Graz", "Lyon", "Porto", "Riga", "Turin"], 3
    ):
        distance = Fact(rng.randint(200, 900), f"the distance to {town}", "{} km")
        hours = Fact(Decimal(rng.randint(40, 120)) / 10, f"the time to {town}", "{} hours")
        trips.append((town, distance, hours))
        lines.append(f"The drive to {town} covered {distance} and took {hours}.")
    return " ".join(lines), trips


@toolset.claims(
    speed_v1,
    on=logbook,
    wordings=[
        "The drive to {town} averaged {value} km/h.",
        "What was the average speed to {town}? {value} km/h",
        "On the way to {town}, the mean speed was {value} km/h.",
        "Dividing {distance} by {hours} gives {value} km/h.",
    ],
)
def speed(trips, rng):
    town, distance, hours = rng.choice(trips)
    return Claim(distance.value / hours.value, distance=distance, hours=hours, town=town)
