from collections import Counter

import pytest
from msgspec.structs import replace
from tooldefer.manifest.stored import read_prompt, read_split
from tooldefer.runtime.training.examples import Encoder, Example, group_rows
from tooldefer.runtime.training.packed.packs import pack
from tooldefer.runtime.training.packed.pointers import Kind, Pointer, pointers_of, token_pointers
from tooldefer.source import Call, canonical_json
from tooldefer.source.trajectory import Evidence

GROUNDING = """Fees

|  | Year ended |  |
|---|---|---|
|  | 2019 | 2018 |
| Audit | $1,204 | (37) |
|  | — | 5 |

| Site | Staff |
|:--|--:|
| Leeds | 8 |"""


@pytest.fixture(scope="module")
def rows(small_release):
    return list(read_split(small_release, "train"))


def found(row, kind, arguments, **spans):
    """Each pointer of this kind as the text from its source, and that up to its span's end."""
    evidence = [
        Evidence(name, "grounding", at := GROUNDING.index(s), at + len(s))
        for name, s in spans.items()
    ]
    row = replace(
        row,
        grounding=GROUNDING,
        claim="From 2018 to 2019",
        call=Call("t", arguments),
        evidence=evidence,
    )
    request, reply = f"Read: {row.grounding}\n{row.claim}\n", canonical_json(row.call)
    text = request + reply
    return [
        (text[p.source :][:3], text[p.end - 5 : p.end])
        for p in pointers_of(row, request, reply)
        if p.kind == kind
    ]


def test_a_number_in_a_table_points_to_its_own_tables_labels(rows):
    assert found(rows[0], Kind.COLUMN, {}) == [
        ("1,2", " 2019"),
        ("37)", " 2018"),
        ("5 |", " 2018"),
        ("8 |", "Staff"),
    ]
    assert found(rows[0], Kind.ROW, {}) == [("1,2", "Audit"), ("37)", "Audit"), ("8 |", "Leeds")]


def test_an_argument_points_to_its_digits_and_to_where_the_claim_names_its_column(rows):
    arguments, spans = (
        {"operation": "new", "old": "-37", "new": "1204000"},
        {"old": "(37)", "new": "$1,204"},
    )
    assert found(rows[0], Kind.FIRST_DIGIT, arguments, **spans) == [
        ('37"', " | (3"),
        ("120", " | $1"),
    ]
    assert [source for source, _ in found(rows[0], Kind.NEXT_DIGIT, arguments, **spans)] == [
        '7",',
        "204",
        "040",
        "400",
    ]
    assert found(rows[0], Kind.NAMED_COLUMN, arguments, **spans) == [
        ('37"', " 2018"),
        ("120", " 2019"),
    ]
    assert not found(rows[0], Kind.FIRST_DIGIT, {"old": "0", "new": "9"}, old="—", new="$1,204")


@pytest.mark.parametrize(
    ("headers", "claim", "words"),
    [
        (
            "First quarter | Second quarter",
            "In the second quarter, not the first",
            ["First", "Second"],
        ),
        ("June 30, 2019 | March 31, 2019", "From March 31 to June 30, 2019", ["30", "31"]),
        ("Level 1 | Level 2", "At Level 2 and Level 1", ["1", "2"]),
        ("Units | Units", "In units", ["Units", "Units"]),
        ("% | (+)", "Neither (+) nor %", ["%", "(+)"]),
    ],
)
def test_a_column_is_named_by_the_word_that_sets_its_header_apart(rows, headers, claim, words):
    grounding = f"|  | {headers} |\n|---|---|---|\n| Fees | 7 | 8 |"
    evidence = [Evidence("part", "grounding", at := grounding.index("8"), at + 1)]
    row = replace(
        rows[0], grounding=grounding, claim=claim, call=Call("t", {"part": "8"}), evidence=evidence
    )
    request = f"{grounding}\n{claim}\n"
    ends = {kind: [] for kind in Kind}
    for pointer in pointers_of(row, request, canonical_json(row.call)):
        ends[pointer.kind].append(request[: pointer.end].split()[-1].rstrip(",").lower())
    assert ends[Kind.COLUMN] == [word.lower() for word in words]
    assert ends[Kind.NAMED_COLUMN] == ([words[1].lower()] if words[1].isalnum() else [])


def test_a_masks_entry_points_to_the_cell_that_decides_it(rows):
    spans = {"include[0]": "Audit", "include[1]": "Leeds"}
    pointers = found(rows[0], Kind.TESTED_CELL, {"include": [True, False]}, **spans)
    assert pointers == [("tru", "Audit"), ("fal", "Leeds")]


def test_a_multiplier_points_to_its_amounts_currency_and_a_rate_to_its_own(rows):
    grounding = (
        "Paid 70 PLN, 12 EUR, 9 CNY and 5 NOK. One PLN is 0.23 EUR, and 0.08 EUR buys one NOK."
    )
    places = {f"currencies[{n}]": (code, 0) for n, code in enumerate(["PLN", "EUR", "CNY", "NOK"])}
    places |= {"rated[0]": ("PLN", 40), "multipliers[0]": ("0.23", 0), "rated[1]": ("EUR", 40)}
    places |= {"rated[3]": ("NOK", 40), "multipliers[3]": ("0.08", 0)}
    evidence = [
        Evidence(name, "grounding", at := grounding.index(s, after), at + len(s))
        for name, (s, after) in places.items()
    ]
    call = Call(
        "currency_relation_v1",
        {"amounts": ["70", "12", "9", "5"], "multipliers": ["0.23", "1", "", "0.08"]},
    )
    row = replace(
        rows[0], grounding=grounding, claim="All have a rate.", call=call, evidence=evidence
    )
    request, reply = f"Read: {row.grounding}\n{row.claim}\n", canonical_json(call)
    text, pointers = request + reply, {kind: [] for kind in Kind}
    for pointer in pointers_of(row, request, reply):
        pointers[pointer.kind].append(
            (text[pointer.source :][:4], text[pointer.end - 5 : pointer.end])
        )
    assert pointers[Kind.NAMED_COLUMN] == [
        ("0.23", "0 PLN"),
        ('1","', "2 EUR"),
        ('","0', "9 CNY"),
        ("0.08", "5 NOK"),
    ]
    # The rate for NOK stands before its currency, which it therefore cannot see.
    assert pointers[Kind.COLUMN] == [("0.23", "e PLN")]


def test_in_a_pack_each_copied_digit_points_to_that_digit_in_its_own_row(rows, small_release):
    tokenizer = pytest.importorskip("transformers").AutoTokenizer.from_pretrained(
        "HuggingFaceTB/SmolLM2-135M-Instruct"
    )
    encoder, kinds = Encoder(tokenizer, read_prompt(small_release), 8192), Counter()
    for group in group_rows(rows)[:12]:
        packed = pack(encoder.encode(group), token_pointers(group, encoder))
        predicted = set(zip(packed.sources, packed.targets, strict=True))
        for kind, source, start, _ in zip(*[iter(packed.pointers)] * 4, strict=True):
            kinds[kind] += 1
            assert start <= source < packed.ends[start]
            if kind in (Kind.FIRST_DIGIT, Kind.NEXT_DIGIT):
                assert (source, packed.tokens[start]) in predicted
    assert set(kinds) == set(Kind)


def test_the_guidance_loss_is_that_of_the_models_own_attention_and_teaches_it():
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    from tooldefer.runtime.training.packed.guidance import _GUIDES, choose_heads, guidance_loss
    from tooldefer.runtime.training.packed.loss import enable_packing, token_losses

    torch.manual_seed(0)
    sizes = {
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 3,
        "num_attention_heads": 4,
    }
    config = transformers.LlamaConfig(
        vocab_size=50, num_key_value_heads=2, initializer_range=0.2, **sizes
    )
    model = transformers.LlamaForCausalLM(config)
    examples = [Example([*range(3, 20), 20 + row, 30 + row, 40, 41], 19) for row in range(3)]
    packed = pack(
        examples, [[Pointer(Kind.ROW, 19, 15, 18)] if row == 2 else [] for row in range(3)]
    )

    def attention():
        model.set_attn_implementation("eager")
        layers = model(torch.tensor([examples[2].tokens]), output_attentions=True).attentions
        assert enable_packing(model, examples)
        return torch.cat(layers)[:, :, 19, 15:18].sum(-1)

    def loss():
        token_losses(model, packed, projections := [])
        return guidance_loss(packed, projections, heads)

    before = attention()
    heads = choose_heads(model, [packed], frozen_layers=1)
    chosen = tuple(zip(*heads[Kind.ROW], strict=True))
    assert before[chosen].tolist() == before[1:].flatten().topk(2).values.tolist()
    assert loss().item() == pytest.approx(
        -_GUIDES[Kind.ROW].weight * before[chosen].log().mean().item(), rel=1e-4
    )
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(15):
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()
    assert before[chosen].min() < 0.9 < attention()[chosen].min()
