"""From rows and a base model to saved weights."""

import math
from pathlib import Path
from random import Random
from typing import Any

from ...prompt.selector import Prompt
from ...source.errors import CheckError, InputError
from ...source.progress import Progress
from ...source.terminal import note
from ...source.trajectory import Trajectory
from ..models.pretrained import context_length
from .checkpoints import last_checkpoint
from .examples import Encoder, Group, group_rows
from .hardware import find_hardware, keep_freed_memory
from .packed.trainer import PackTrainer, try_packing
from .record import Outcome, Run, Settings, write_run
from .schedule import Schedule
from .trainer import SelectorTrainer, trainer_config
from .weights import choose_weights, copy_processor, load_base, save_model


def fit(
    run: Run,
    *,
    prompt: Prompt,
    train: list[Trajectory],
    validation: list[Trajectory],
    out: Path,
    max_length: int | None,
    progress: Progress,
) -> Outcome:
    """Train, and save in `out` the weights with the lowest validation loss.

    A run that has checkpoints there goes on from the last whole one.
    """
    settings = run.settings
    hardware = find_hardware()
    keep_freed_memory()
    model, tokenizer = load_base(settings.base, hardware, stays_frozen=bool(settings.lora))
    adapters = choose_weights(model, settings)
    context = context_length(model)
    encoder = Encoder(tokenizer, prompt, min(max_length or context, context))
    groups = _training_groups(train, settings)

    arguments: dict[str, Any] = {
        "encoder": encoder,
        "train": groups,
        "validation": group_rows(validation),
        "schedule": Schedule(settings.evaluations, settings.minutes, progress),
        "model": model,
        "processing_class": tokenizer,
        "peft_config": adapters,
        "args": trainer_config(
            settings, hardware, out, groups=len(groups), parameters=model.num_parameters()
        ),
    }
    packing = try_packing(model, groups, encoder, settings)
    trainer = PackTrainer(packing, **arguments) if packing else SelectorTrainer(**arguments)

    write_run(out, run)
    _train_or_resume(trainer, out)
    losses = _validation_losses(trainer)

    trained: Any = trainer.model
    if adapters:
        trained = trained.merge_and_unload()
    save_model(trained, tokenizer, encoder.stop_token, out)
    copy_processor(settings.base, out)
    return Outcome(
        steps=trainer.state.global_step,
        best_step=min(losses, key=lambda step: losses[step]),
        validation_loss=losses,
        packed=packing is not None,
        device=str(hardware),
        tokens_per_second=trainer.schedule.tokens_per_second,
    )


def _training_groups(rows: list[Trajectory], settings: Settings) -> list[Group]:
    """The groups to train on, without the deferrals that --keep-deferrals leaves out."""
    random = Random(settings.seed)
    kept = [row for row in rows if row.route == "tool" or random.random() < settings.keep_deferrals]
    if not kept:
        raise InputError("no train row calls a tool, and --keep-deferrals leaves out all the rest")
    groups = group_rows(kept)
    if not settings.max_steps:
        return groups
    # Rows that a short run never reaches need no tokens.
    reached = min(settings.max_steps * settings.groups_per_step, len(groups))
    return Random(settings.seed).sample(groups, reached)


def _train_or_resume(trainer: SelectorTrainer, out: Path) -> None:
    checkpoint = last_checkpoint(out)
    if checkpoint is None:
        trainer.train()
        return
    step, folder = checkpoint
    note(f"resuming after step {step}")
    trainer.train(resume_from_checkpoint=str(folder))


def _validation_losses(trainer: SelectorTrainer) -> dict[int, float]:
    """The loss at each step where it was measured and is a number."""
    losses: dict[int, float] = {}
    for log in trainer.state.log_history:
        if "eval_loss" in log and math.isfinite(log["eval_loss"]):
            losses[int(log["step"])] = log["eval_loss"]
    if not losses:
        raise CheckError(
            "training diverged: no validation loss is a number. "
            "Lower --learning-rate, with a new --out"
        )
    return losses
