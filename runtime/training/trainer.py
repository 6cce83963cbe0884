"""TRL's trainer, fed with packs."""

import time
from collections import deque
from itertools import islice
from statistics import fmean
from typing import Any

from tqdm import tqdm
from transformers import PrinterCallback, TrainerCallback
from trl.trainer.sft_trainer import SFTTrainer

from .loss import token_losses
from .packing import Pack

SAVE_SECONDS = 300


def collate(items: list[dict[str, Any]]) -> dict[str, Any]:
    """A batch is one group, so nothing is ever padded."""
    return {"packs": [Pack(**fields) for fields in items[0]["packs"]]}


def _targets(packs: list[Pack]) -> int:
    return sum(len(packed.targets) for packed in packs)


class PackTrainer(SFTTrainer):
    """Minimises the mean loss per reply token of each step, however its rows are packed."""

    def __init__(self, evaluations: int, **arguments: Any) -> None:
        self.progress = _Progress(evaluations)
        super().__init__(data_collator=collate, callbacks=[self.progress], **arguments)
        self.remove_callback(PrinterCallback)
        # Tells the trainer not to divide by the number of groups in a step again.
        self.model_accepts_loss_kwargs = self.loss_is_scaled_for_ga = True
        self._validation_targets = fmean(_targets(collate([item])["packs"]) for item in arguments["eval_dataset"])

    def get_batch_samples(self, epoch_iterator: Any, num_batches: int, device: Any) -> tuple[list[Any], int]:
        batches = list(islice(epoch_iterator, num_batches))
        packs = [packed for batch in batches for packed in batch["packs"]]
        self.progress.tokens += sum(len(packed.tokens) for packed in packs)
        return batches, _targets(packs)

    def compute_loss(  # pyright: ignore[reportIncompatibleMethodOverride]
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        total = sum(token_losses(model, packed).sum() for packed in inputs["packs"])
        # Validation averages over groups; dividing each by the mean size makes that the mean over tokens.
        return total / (num_items_in_batch or self._validation_targets)


class _Progress(TrainerCallback):
    """Shows the run, and says when to validate and when to save."""

    def __init__(self, evaluations: int) -> None:
        self.tokens = 0
        self._evaluations = evaluations
        self._seconds = 0.0
        self._losses: deque[float] = deque(maxlen=20)
        self._saved = self._began = time.monotonic()

    @property
    def tokens_per_second(self) -> int:
        return round(self.tokens / self._seconds) if self._seconds else 0

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar = tqdm(desc="training", total=state.max_steps, initial=state.global_step, unit="step", smoothing=0.02)

    def on_step_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._began = time.monotonic()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        now, step = time.monotonic(), state.global_step
        self._seconds += now - self._began
        control.should_evaluate = step * self._evaluations % state.max_steps < self._evaluations
        control.should_save = control.should_evaluate or now - self._saved > SAVE_SECONDS

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._saved = time.monotonic()

    def on_log(self, args: Any, state: Any, control: Any, **event: Any) -> None:
        logs = event["logs"]
        if "loss" in logs:
            self._losses.append(logs["loss"])
            self._bar.set_postfix_str(f"{self.tokens_per_second} tokens/s, loss {fmean(self._losses):.4f}", False)
            self._bar.update()
        elif "eval_loss" in logs:
            self._bar.write(f"step {state.global_step}: validation loss {logs['eval_loss']:.4f}", self._bar.fp)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar.close()
