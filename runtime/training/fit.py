"""From rows and a base model to saved weights."""

import ctypes
import json
import math
import platform
import shutil
import sys
from pathlib import Path
from random import Random
from typing import Any

import msgspec
import torch
import transformers
from datasets import Dataset, Features, List, Value, concatenate_datasets
from peft import LoraConfig
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl.trainer.sft_config import SFTConfig

from ...prompt.selector import Prompt
from ...source.errors import CheckError, InputError
from ...source.trajectory import Trajectory
from ..models.pretrained import settle_cpu_math
from .guidance import Heads, choose_heads
from .loss import BLOCK_ATTENTION, enable_packing
from .packing import Encoder, Pack, group_rows, pack
from .record import CHECKPOINTS, Outcome, Run, Settings, write_run
from .trainer import PackTrainer

_LARGE_MODEL = 1_000_000_000
_GROUPS_AT_ONCE = 1024
_GROUPS_TO_CHOOSE_HEADS = 8


def fit(
    run: Run,
    prompt: Prompt,
    train: list[Trajectory],
    validation: list[Trajectory],
    out: Path,
    max_length: int | None,
) -> Outcome:
    """Train, or go on from the last whole checkpoint, and save the weights with the lowest validation loss in `out`."""
    settings, gpu = run.settings, torch.cuda.is_available()
    bf16 = (
        torch.cuda.is_bf16_supported(including_emulation=False)
        if gpu
        else torch.cpu._is_avx512_bf16_supported()
    )
    _keep_freed_memory()
    # Weights that learn stay in float32, since bfloat16 would round small updates away; only the products are bfloat16.
    model, tokenizer = _load(
        settings.base, torch.bfloat16 if gpu and bf16 and settings.lora else torch.float32
    )
    model.to("cuda" if gpu else "cpu")
    context = (
        getattr(model.config.get_text_config(), "max_position_embeddings", None) or sys.maxsize
    )
    encoder = Encoder(tokenizer, prompt, min(max_length or context, context))
    draw = Random(settings.seed).random
    groups = group_rows(
        row for row in train if row.route == "tool" or draw() < settings.keep_deferrals
    )
    if settings.max_steps:
        # Rows that a short run never reaches need no tokens.
        groups = Random(settings.seed).sample(
            groups, min(settings.max_steps * settings.groups_per_step, len(groups))
        )
    longest = max(
        groups,
        key=lambda rows: (len(rows) > 1, max(len(row.grounding) + len(row.claim) for row in rows)),
    )
    packed = len(longest) > 1 and enable_packing(
        model, encoder.encode(longest), settings.guide_attention
    )
    if len(longest) > 1 and not packed:
        print(
            f"{settings.base} gives another loss when rows share a sequence, so they run apart",
            file=sys.stderr,
        )
    lora = _choose_weights(model, settings)
    heads = _guided_heads(model, groups, encoder, settings) if settings.guide_attention else {}
    trainer = PackTrainer(
        settings.evaluations,
        settings.minutes,
        heads,
        model=model,
        processing_class=tokenizer,
        peft_config=lora,
        train_dataset=_dataset(groups, encoder, packed, settings.guide_attention),
        eval_dataset=_dataset(group_rows(validation), encoder, packed),
        args=_config(
            settings,
            len(groups),
            out,
            gpu,
            bf16,
            recompute=gpu and model.num_parameters() > _LARGE_MODEL,
        ),
    )
    write_run(out, run)
    trainer.train(resume_from_checkpoint=_last_checkpoint(out / CHECKPOINTS))
    state = trainer.state
    losses = {int(log["step"]): log["eval_loss"] for log in state.log_history if "eval_loss" in log}
    losses = {step: loss for step, loss in losses.items() if math.isfinite(loss)}
    if not losses:
        raise CheckError(
            "training diverged: no validation loss is a number. Lower --learning-rate, with a new --out"
        )
    trained: Any = trainer.model
    _save(trained.merge_and_unload() if lora else trained, tokenizer, encoder.stop_token, out)
    return Outcome(
        steps=state.global_step,
        best_step=min(losses, key=losses.__getitem__),
        validation_loss=losses,
        packed=packed,
        device=f"{'cuda' if gpu else 'cpu'}, {'bfloat16' if bf16 else 'float32'}",
        tokens_per_second=trainer.progress.tokens_per_second,
    )


def _load(base: str, dtype: torch.dtype) -> tuple[Any, Any]:
    settle_cpu_math()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return AutoModelForCausalLM.from_pretrained(
            base, dtype=dtype
        ), AutoTokenizer.from_pretrained(base)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--base {base}: cannot be loaded as a causal language model: {error}"
        ) from None


def _choose_weights(model: Any, settings: Settings) -> LoraConfig | None:
    """Freeze what is not to learn. The backward pass stops at the lowest weight that does."""
    count = model.config.get_text_config().num_hidden_layers
    if settings.freeze_layers >= count:
        raise InputError(
            f"--freeze-layers {settings.freeze_layers} leaves none of the {count} layers to train"
        )
    stacks = (
        module
        for module in model.modules()
        if isinstance(module, torch.nn.ModuleList) and len(module) == count
    )
    layers: list[Any] = list(next(stacks, []))
    frozen = layers[: settings.freeze_layers]
    if settings.attention_only:
        feed_forward = [layer.mlp for layer in layers if hasattr(layer, "mlp")]
        if not feed_forward:
            raise InputError(
                f"--attention-only: the layers of {settings.base} have no block named mlp to leave out"
            )
        frozen += feed_forward
    if settings.lora:
        skipped = {module for layer in frozen for module in layer.modules()}
        return LoraConfig(
            task_type="CAUSAL_LM",
            r=settings.lora,
            lora_alpha=2 * settings.lora,
            target_modules="all-linear",
            exclude_modules=[name for name, module in model.named_modules() if module in skipped]
            or None,
        )
    if not settings.train_embeddings:
        frozen += [model.get_input_embeddings(), model.get_output_embeddings()]
    for module in frozen:
        module.requires_grad_(False)
    return None


def _guided_heads(
    model: Any, groups: list[list[Trajectory]], encoder: Encoder, settings: Settings
) -> Heads:
    """They depend only on the base and the rows, so a resumed run finds the same."""
    if model.config._attn_implementation != BLOCK_ATTENTION:
        raise InputError(
            f"--guide-attention needs rows that share a sequence, and with {settings.base} these cannot"
        )
    packs = (
        pack(encoder.encode(rows), encoder.pointers(rows))
        for rows in groups[:_GROUPS_TO_CHOOSE_HEADS]
    )
    heads = choose_heads(model, packs, settings.freeze_layers)
    if not heads:
        raise InputError(
            f"--guide-attention: no head of {settings.base} can be pointed to these rows' evidence"
        )
    return heads


def _dataset(
    groups: list[list[Trajectory]], encoder: Encoder, packed: bool, guided: bool = False
) -> Dataset:
    def item(rows: list[Trajectory]) -> object:
        examples, pointers = encoder.encode(rows), encoder.pointers(rows) if guided else ()
        return msgspec.to_builtins(
            [pack(examples, pointers)] if packed else [pack([example]) for example in examples]
        )

    features = Features(packs=List({name: List(Value("int32")) for name in Pack.__struct_fields__}))
    # A part at a time, since tokens take several times more memory in lists than in Arrow.
    parts = (
        groups[start : start + _GROUPS_AT_ONCE] for start in range(0, len(groups), _GROUPS_AT_ONCE)
    )
    return concatenate_datasets(
        [Dataset.from_dict({"packs": list(map(item, part))}, features) for part in parts]
    )


def _config(
    settings: Settings, groups: int, out: Path, gpu: bool, bf16: bool, recompute: bool
) -> SFTConfig:
    steps = settings.max_steps or math.ceil(
        settings.epochs * math.ceil(groups / settings.groups_per_step)
    )
    config = SFTConfig(
        output_dir=str(out.resolve() / CHECKPOINTS),
        seed=settings.seed,
        max_steps=steps,
        per_device_train_batch_size=1,
        per_device_eval_batch_size=1,
        gradient_accumulation_steps=settings.groups_per_step,
        optim="adamw_torch_fused",
        learning_rate=settings.learning_rate,
        # Gradients shrink fast once the reply's form is learnt, and a longer memory of them would hold steps back.
        adam_beta2=0.95,
        use_cpu=not gpu,
        bf16=bf16,
        activation_checkpointing=recompute,
        dataset_kwargs={"skip_prepare_dataset": True},
        remove_unused_columns=False,
        dataloader_pin_memory=False,
        # The progress callback says at which steps.
        eval_strategy="steps",
        eval_steps=sys.maxsize,
        save_steps=sys.maxsize,
        save_total_limit=2,
        prediction_loss_only=True,
        load_best_model_at_end=True,
        logging_steps=1,
        disable_tqdm=True,
        report_to="none",
    )
    if config.n_gpu > 1 or config.world_size > 1:
        raise InputError(
            "training uses one process and one GPU; choose it with CUDA_VISIBLE_DEVICES"
        )
    return config


def _last_checkpoint(folder: Path) -> str | None:
    steps: dict[int, Path] = {}
    for checkpoint in folder.glob("checkpoint-*"):
        try:
            # The state is written last, so a checkpoint that has one is whole.
            steps[json.loads((checkpoint / "trainer_state.json").read_bytes())["global_step"]] = (
                checkpoint
            )
        except (FileNotFoundError, ValueError):
            shutil.rmtree(checkpoint)
    if not steps:
        return None
    print(f"resuming after step {max(steps)}", file=sys.stderr)
    return str(steps[max(steps)])


def _save(model: Any, tokenizer: Any, stop_token: int, out: Path) -> None:
    known = model.generation_config.eos_token_id
    stops = [known] if isinstance(known, int) else known or []
    model.generation_config.eos_token_id = list(dict.fromkeys([stop_token, *stops]))
    # The trainer turns the cache off, and generating without it is many times slower.
    model.config.use_cache = model.generation_config.use_cache = True
    model.save_pretrained(out)
    tokenizer.save_pretrained(out)


def _keep_freed_memory() -> None:
    """Stop glibc handing each step's tensors back to the kernel, which would have to zero them again for the next."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 2**31 - 1)
        libc.mallopt(mmap_max, 0)
