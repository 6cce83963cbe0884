from tooldefer.manifest.authoring import Argument, Claim, Fact, Toolset

toolset = Toolset("dose")


@toolset.tool(
    weight_kg=Argument("number", "The patient's weight in kg."),
    mg_per_kg=Argument("number", "The dose for each kg."),
    max_mg=Argument("number", "The maximum dose in mg.", optional=True),
    claimed=Argument("number", "The result that the claim states."),
    decimal_places=Argument("places", "How many decimals the claim writes."),
    floats=True,
    unit="other",
    oracle=lambda weight_kg, mg_per_kg, max_mg=None: (
        mg_per_kg * min(weight_kg, (max_mg or 1e9) / mg_per_kg)
    ),
)
def dose(weight_kg, mg_per_kg, max_mg=None):
    """A dose by body weight, in mg."""
    total = weight_kg * mg_per_kg
    return total if max_mg is None else min(total, max_mg)


def dose_scene(rng):
    child = rng.choice(["Ada", "Ben", "Cleo", "Dev", "Eli", "Fay", "Gus", "Hana"])
    weight = Fact(round(rng.uniform(8, 60), 1), f"the weight of {child}", "{} kg")
    drugs, lines = [], [f"{child} weighs {weight}."]
    for drug in rng.sample(
        ["amoxicillin", "cefalexin", "ibuprofen", "paracetamol", "prednisolone"], 2
    ):
        rate = Fact(rng.randint(2, 30), f"the rate for {drug}", "{} mg/kg")
        cap = rng.choice([None, Fact(rng.randrange(200, 900, 50), f"the cap on {drug}", "{} mg")])
        drugs.append((drug, rate, cap))
        lines.append(f"Give {drug} at {rate}" + (f", up to {cap}." if cap else "."))
    return " ".join(lines), (child, weight, drugs)


@toolset.claims(
    dose,
    on=dose_scene,
    wordings=[
        "{child} should get {value} mg of {drug}.",
        "How much {drug} should {child} get? {value} mg",
        "The dose of {drug} for {child} is {value} mg.",
        "For {child}, the {drug} dose comes to {value} mg.",
        "{child} needs {value} mg of {drug}.",
        "What is the {drug} dose for {child}? {value} mg",
        "One dose of {drug} for {child} holds {value} mg.",
        "{child} is due {value} mg of {drug}.",
    ],
)
def dose_claim(facts, rng):
    child, weight, drugs = facts
    drug, rate, cap = rng.choice(drugs)
    total = weight.value * rate.value
    actual = min(total, cap.value) if cap else total
    return Claim(
        actual, weight_kg=weight, mg_per_kg=rate, max_mg=cap, child=child, drug=drug, wrong=[total]
    )
