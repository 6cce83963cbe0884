"""Plain TRL training: a batch is one group's rows, and the loss is on their replies."""

import math
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

from datasets import Dataset, Features, List, Value, concatenate_datasets
from torch.optim.lr_scheduler import LambdaLR
from transformers import PrinterCallback
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import DataCollatorForLanguageModeling, SFTTrainer

from ...source.errors import InputError
from .checkpoints import CHECKPOINTS
from .examples import Encoder, Group
from .hardware import Hardware
from .record import Settings
from .schedule import Schedule

# The label of a token that has no loss.
_IGNORED = -100
_TOKENS = List(Value("int32"))
_GROUPS_ENCODED_AT_ONCE = 1024
# On a GPU, a model with more parameters computes its activations again instead of keeping them.
_LARGE_MODEL = 1_000_000_000


class SelectorTrainer(SFTTrainer):
    """TRL's trainer on groups of rows. It minimises the mean loss per reply token of each step.

    A subclass can lay a group out otherwise, by overriding `features`, `encode`, `collate`,
    `count_tokens`, `count_targets` and `mean_loss`.
    """

    #: The columns of what `encode` returns.
    features = Features(input_ids=List(_TOKENS), labels=List(_TOKENS))

    def __init__(
        self,
        *,
        encoder: Encoder,
        train: list[Group],
        validation: list[Group],
        schedule: Schedule,
        **trl_arguments: Any,
    ) -> None:
        self.encoder = encoder
        self.schedule = schedule
        validation_dataset = self._dataset(validation, for_training=False)
        super().__init__(
            train_dataset=self._dataset(train, for_training=True),
            eval_dataset=validation_dataset,
            data_collator=self.collate,
            callbacks=[schedule],
            **trl_arguments,
        )
        self.remove_callback(PrinterCallback)
        # The loss is divided by a whole step's targets, so it must not be divided by its groups.
        self.loss_is_scaled_for_ga = True
        validation_batches = (self.collate([item]) for item in validation_dataset.to_list())
        self._mean_validation_targets = fmean(map(self.count_targets, validation_batches))

    def encode(self, group: Group, *, for_training: bool) -> dict[str, Any]:
        """A group as one item of the dataset."""
        examples = self.encoder.encode(group)
        return {
            "input_ids": [example.tokens for example in examples],
            "labels": [[_IGNORED] * example.reply_start + example.reply for example in examples],
        }

    def collate(self, items: list[dict[str, Any]]) -> dict[str, Any]:
        """The batch of one item."""
        (item,) = items
        pairs = zip(item["input_ids"], item["labels"], strict=True)
        rows = [{"input_ids": tokens, "labels": labels} for tokens, labels in pairs]
        # Padding is masked, so any token will do, and not every tokenizer has one for it.
        collator = DataCollatorForLanguageModeling(pad_token_id=self.encoder.stop_token)
        return collator(rows)

    def count_tokens(self, batch: dict[str, Any]) -> int:
        """How many tokens the model reads in a batch."""
        return int(batch["attention_mask"].sum())

    def count_targets(self, batch: dict[str, Any]) -> int:
        """How many of a batch's tokens have a loss."""
        return int((batch["labels"] != _IGNORED).sum())

    def mean_loss(self, model: Any, batch: dict[str, Any], targets: Any) -> Any:
        """The batch's summed loss, divided by `targets`."""
        return super().compute_loss(model, batch, num_items_in_batch=targets)

    def get_batch_samples(
        self, epoch_iterator: Iterator[Any], num_batches: int, device: Any
    ) -> tuple[list[Any], int]:
        """Called by the trainer for a step's batches, and the number of targets in them all."""
        batches = list(islice(epoch_iterator, num_batches))
        self.schedule.tokens += sum(self.count_tokens(batch) for batch in batches)
        return batches, sum(self.count_targets(batch) for batch in batches)

    def compute_loss(  # pyright: ignore[reportIncompatibleMethodOverride]
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        """Called by the trainer for a batch's part in the loss of a step or of a validation."""
        if model.training:
            return self.mean_loss(model, inputs, num_items_in_batch)
        # Validation averages over groups. Dividing each by the mean size makes that the mean over
        # tokens.
        return self.mean_loss(model, inputs, self._mean_validation_targets)

    def create_scheduler(self, num_training_steps: int, optimizer: Any = None) -> Any:
        """Called by the trainer for the learning rate, which follows the schedule."""

        def share_of_peak(step: int) -> float:
            return self.schedule.share_of_peak_rate(step, num_training_steps)

        stepped: Any = optimizer or self.optimizer
        self.lr_scheduler = LambdaLR(stepped, share_of_peak)
        return self.lr_scheduler

    def _dataset(self, groups: list[Group], *, for_training: bool) -> Dataset:
        # A part at a time, since tokens take several times more memory in lists than in Arrow.
        parts: list[Dataset] = []
        for start in range(0, len(groups), _GROUPS_ENCODED_AT_ONCE):
            some = groups[start : start + _GROUPS_ENCODED_AT_ONCE]
            items = [self.encode(group, for_training=for_training) for group in some]
            parts.append(Dataset.from_list(items, self.features))
        return concatenate_datasets(parts)


def trainer_config(
    settings: Settings, hardware: Hardware, out: Path, *, groups: int, parameters: int
) -> SFTConfig:
    """TRL's options for training a model of so many parameters on so many groups."""
    steps_an_epoch = math.ceil(groups / settings.groups_per_step)
    config = SFTConfig(
        output_dir=str(out.resolve() / CHECKPOINTS),
        seed=settings.seed,
        max_steps=settings.max_steps or math.ceil(settings.epochs * steps_an_epoch),
        # An item of the dataset is a whole group.
        per_device_train_batch_size=1,
        per_device_eval_batch_size=1,
        gradient_accumulation_steps=settings.groups_per_step,
        optim="adamw_torch_fused",
        learning_rate=settings.learning_rate,
        # Gradients shrink fast once the reply's form is learnt, and a longer memory of them would
        # hold steps back.
        adam_beta2=0.95,
        use_cpu=not hardware.is_gpu,
        bf16=hardware.bfloat16,
        activation_checkpointing=hardware.is_gpu and parameters > _LARGE_MODEL,
        dataset_kwargs={"skip_prepare_dataset": True},
        remove_unused_columns=False,
        dataloader_pin_memory=False,
        # The schedule says at which steps to validate and to save.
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
