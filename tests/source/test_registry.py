import decimal
import json
import subprocess
import sys
from fractions import Fraction
from hashlib import sha256

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tooldefer.source import deterministic_tools, execute_tool_call
from tooldefer.source.trajectory import Call
from tooldefer.validators.v1 import V1

REFERENCE = (
    '{"name":"arithmetic_relation_v1","arguments":{"operation":"percent_change","old":"4940000","new":"6273800",'
    '"claimed":"18","decimal_places":2}}'
)
REFERENCE_RESULT = (
    '{"tool":"arithmetic_relation_v1","status":"ok","label":"0","actual":"27","claimed":"18"}'
)
SEEDED = settings(derandomize=True, max_examples=300, deadline=None, database=None)


def call(operation, **arguments):
    tool = next(known.tool for known in V1.operations if known.family == operation)
    return {
        "name": tool,
        "arguments": arguments
        if operation == "scaled_number"
        else {"operation": operation, **arguments},
    }


def ratio(numerator="1", denominator="8", claimed="12", decimal_places=0):
    return call(
        "ratio_percent",
        numerator=numerator,
        denominator=denominator,
        claimed=claimed,
        decimal_places=decimal_places,
    )


def test_the_released_registry_never_changes():
    assert (
        sha256(V1.registry).hexdigest()
        == "880ba015af7f99ea8d382d35ac5f9b4547f5b05e8ddca540bc71d40496d9dcac"
    )


def test_the_reference_example_gives_its_exact_result(run):
    assert run("call", input=REFERENCE + "\n").stdout == REFERENCE_RESULT + "\n"


def test_call_answers_every_line_in_order_and_exits_zero(run):
    lines = [
        "\ufeff" + REFERENCE,
        "",
        "not json",
        '{"name":"a","name":"b"}',
        "[" * 100_000,
        '"\\ud800"',
        REFERENCE,
    ]
    result = run("call", "-", input="\r\n".join(lines).encode())
    results = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.exit_code == 0
    assert [line["status"] for line in results] == ["ok", "error", "error", "error", "error", "ok"]
    assert results[1]["message"].startswith("<stdin>:3:")


def test_call_names_a_file_that_is_missing(run, tmp_path):
    result = run("call", str(tmp_path / "calls.jsonl"))
    assert result.exit_code == 2 and "calls.jsonl" in result.stderr


def test_the_registry_runs_alone_without_site_packages(tmp_path):
    (tmp_path / "tools.py").write_bytes(V1.registry)
    program = (
        f"import json, tools; print(tools.execute_tool_call(json.loads({REFERENCE!r}))['actual'])"
    )
    done = subprocess.run(
        [sys.executable, "-S", "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout == "27\n"


@pytest.mark.parametrize(
    ("made", "actual"),
    [
        (ratio("1", "8"), "12"),
        (ratio("3", "8"), "38"),
        (ratio("-1", "8"), "-12"),
        (ratio("-1", "1000"), "0"),
        (ratio("1", "3", decimal_places=12), "33.333333333333"),
        (ratio("9" * 40, "0." + "0" * 38 + "1"), "9" * 40 + "0" * 41),
        (
            call("sum", values=["0.10", "0.20", "5"], include=[True, True, False], claimed="0.3"),
            "0.3",
        ),
        (call("sum", values=["1"], include=[False], claimed="-0"), "0"),
        (
            call(
                "total",
                amounts=["1", "2.5"],
                multipliers=["0.005", "1"],
                claimed="2.5",
                decimal_places=2,
            ),
            "2.5",
        ),
        (call("smallest", amounts=["10", "900"], multipliers=["1", "0.01"], claimed_index=0), "1"),
        (call("basis_absent", amounts=["1", "2"], multipliers=["1", ""]), "absent"),
        (
            call("scaled_number", value="4940000.00", coefficient="4.94", multiplier="1000000"),
            "4940000",
        ),
    ],
)
def test_results_are_exact_rounded_half_to_even_and_spelled_plainly(made, actual):
    with decimal.localcontext(
        prec=2, rounding=decimal.ROUND_UP, traps=[decimal.Inexact, decimal.Rounded]
    ):
        assert execute_tool_call(made)["actual"] == actual


@pytest.mark.parametrize(
    ("made", "code"),
    [
        (None, "invalid_call"),
        ({**ratio(), "id": "1"}, "invalid_call"),
        ({"name": "defer", "arguments": {"reason": "average"}}, "unknown_tool"),
        ({"name": "masked_aggregate_v1", "arguments": {"operation": ["sum"]}}, "unknown_operation"),
        (call("count", include=[True], claimed="1", values=["1"]), "wrong_arguments"),
        *[
            (ratio(bad), "invalid_value")
            for bad in (1, "1e3", "NaN", "1,000", " 1", "1\n", "١", "+1", ".5", "1" * 41)
        ],
        *[(ratio(decimal_places=bad), "invalid_value") for bad in (True, 13, -1, 2.0, "2")],
        *[
            (call("count", include=bad, claimed="1"), "invalid_value")
            for bad in ([], [1], [True] * 257, "true")
        ],
        *[
            (call("basis_present", amounts=["1"], multipliers=[bad]), "invalid_value")
            for bad in (None, "0", "-1")
        ],
        (
            call("largest", amounts=["1", "2"], multipliers=["1", "1"], claimed_index=2),
            "invalid_value",
        ),
        (call("sum", values=["1", "2"], include=[True], claimed="1"), "length_mismatch"),
        (ratio(denominator="-0"), "non_positive_base"),
        (
            call("percent_change", old="-5", new="5", claimed="200", decimal_places=0),
            "non_positive_base",
        ),
        (
            call("relative_percent", larger="1", base="2", claimed="50", decimal_places=0),
            "larger_below_base",
        ),
        (
            call("largest", amounts=["1", "2"], multipliers=["1", ""], claimed_index=0),
            "missing_multiplier",
        ),
        (call("largest", amounts=["2", "1"], multipliers=["1", "2.0"], claimed_index=0), "tie"),
    ],
)
def test_a_call_that_cannot_be_decided_fails_closed(made, code):
    result = execute_tool_call(made)
    assert list(result) == ["tool", "status", "code", "message"]
    assert (result["status"], result["code"]) == ("error", code)
    assert code in deterministic_tools.__doc__


def quantities(lowest):
    units = st.integers(lowest, 400) | st.integers(lowest, 10**18)
    return st.builds(
        lambda count, places: f"{decimal.Decimal(count).scaleb(-places):f}",
        units,
        st.integers(0, 3),
    )


@st.composite
def well_formed(draw):
    operation, size = draw(st.sampled_from(V1.operations)), draw(st.integers(1, 5))
    rate = quantities(1) | st.just("") if operation.family.startswith("basis") else quantities(1)
    choices = {
        "operation": st.just(operation.family),
        "decimal_places": st.integers(0, 12),
        "claimed_index": st.integers(0, size - 1),
        **dict.fromkeys(("denominator", "old", "base", "multiplier"), quantities(1)),
        **dict.fromkeys(
            ("values", "amounts"), st.lists(quantities(-400), min_size=size, max_size=size)
        ),
        "include": st.lists(st.booleans(), min_size=size, max_size=size),
        "multipliers": st.lists(rate, min_size=size, max_size=size),
    }
    return Call(
        operation.tool,
        {name: draw(choices.get(name, quantities(-400))) for name in operation.roles},
    )


@settings(SEEDED, max_examples=800)
@given(well_formed())
def test_the_registry_agrees_with_the_oracle(made):
    oracle, result = V1.operation_of(made).oracle, execute_tool_call(made.as_dict())
    if result["status"] == "error":
        assert result["code"] in ("larger_below_base", "tie")
        return
    assert oracle(made.arguments) == (result["label"] == "1")
    # A random claim is nearly always false, so the oracle must also accept the registry's value.
    if "claimed" in made.arguments:
        assert oracle(made.arguments | {"claimed": result["actual"]})
    elif "claimed_index" in made.arguments:
        assert oracle(made.arguments | {"claimed_index": int(result["actual"])})
    elif "coefficient" in made.arguments:
        assert Fraction(result["claimed"]) == Fraction(made.arguments["coefficient"]) * Fraction(
            made.arguments["multiplier"]
        )


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6) | quantities(-9),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["name", "arguments", "x"]), inner)
    ),
    max_leaves=6,
)


@SEEDED
@given(well_formed(), json_values, st.integers(0, 9))
def test_no_json_value_makes_the_registry_raise(made, value, position):
    name = list(made.arguments)[position % len(made.arguments)]
    for hostile in (
        value,
        {"name": value, "arguments": made.arguments},
        {"name": made.name, "arguments": value},
        {"name": made.name, "arguments": made.arguments | {name: value}},
        {"name": made.name, "arguments": made.arguments | {name: [value]}},
    ):
        result = execute_tool_call(hostile)
        assert ("label" in result) == (result["status"] == "ok")
