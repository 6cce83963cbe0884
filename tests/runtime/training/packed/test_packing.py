from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tooldefer.runtime.training.examples import Example
from tooldefer.runtime.training.packed.packs import pack

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from tooldefer.runtime.training.packed.attention import BLOCK_ATTENTION  # noqa: E402
from tooldefer.runtime.training.packed.loss import enable_packing, token_losses  # noqa: E402

SIZES = {"vocab_size": 50, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
DECODER = {"intermediate_size": 64, "num_key_value_heads": 2, "head_dim": 8}


def tiny(model_type, **config):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(model_type, initializer_range=0.2, **SIZES, **config)
    return transformers.AutoModelForCausalLM.from_config(config)


def group():
    rng = Random(0)
    prefix = rng.choices(range(3, 50), k=150)
    return [
        Example(prefix + rng.choices(range(3, 6), k=20 + 3 * row), 160 + row) for row in range(8)
    ]


def separate_loss(model, examples):
    """The sum over reply tokens, by the library's own loss on one plain row at a time."""
    total = 0
    for tokens, start in examples:
        labels = torch.tensor([[-100] * start + tokens[start:]])
        total += model(input_ids=torch.tensor([tokens]), labels=labels).loss * (len(tokens) - start)
    return total


def gradients(model, loss):
    return torch.cat(
        [part.flatten() for part in torch.autograd.grad(loss, list(model.parameters()))]
    )


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.lists(st.integers(0, 1), min_size=2, max_size=7), min_size=1, max_size=6))
def test_each_target_is_predicted_from_its_own_row_and_nothing_else(rows):
    packed = pack([Example(row, len(row) // 2) for row in rows])
    contexts = []
    for source, target in zip(packed.sources, packed.targets, strict=True):
        seen = [index for index in range(source + 1) if source < packed.ends[index]]
        assert [packed.positions[index] for index in seen] == list(range(len(seen)))
        contexts.append([*(packed.tokens[index] for index in seen), target])
    assert contexts == [
        row[: end + 1] for row in sorted(rows) for end in range(len(row) // 2, len(row))
    ]
    assert len(packed.tokens) == len(
        {tuple(row[:end]) for row in rows for end in range(1, len(row))}
    )


@pytest.mark.parametrize(
    ("model_type", "config"), [("llama", DECODER), ("qwen3", DECODER), ("gpt2", {})]
)
def test_a_pack_has_the_loss_and_the_gradients_of_its_separate_rows(model_type, config):
    model, examples = tiny(model_type, **config).eval(), group()
    apart = separate_loss(model, examples)
    assert enable_packing(model, examples) == BLOCK_ATTENTION
    together = token_losses(model, pack(examples)).sum()
    assert together.item() == pytest.approx(apart.item(), rel=1e-5)
    torch.testing.assert_close(
        gradients(model, together), gradients(model, apart), rtol=1e-3, atol=1e-3
    )
    alone = token_losses(model, pack(examples[:1])).sum()
    assert alone.item() == pytest.approx(
        separate_loss(tiny(model_type, **config).eval(), examples[:1]).item()
    )


@pytest.mark.parametrize(
    ("model_type", "config"),
    [("mistral", DECODER | {"sliding_window": 64}), ("bloom", {}), ("mamba", {})],
)
def test_an_architecture_that_packing_would_change_keeps_plain_rows(model_type, config):
    model, examples = tiny(model_type, **config).eval(), group()[:3]
    apart = separate_loss(model, examples).item()
    assert not enable_packing(model, examples)
    assert sum(token_losses(model, pack([row])).sum().item() for row in examples) == pytest.approx(
        apart, rel=1e-5
    )
