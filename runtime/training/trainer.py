"""TRL's trainer, fed with packs."""

import math
import time
from collections import deque
from itertools import islice
from statistics import fmean
from typing import Any

from torch.optim.lr_scheduler import LambdaLR
from tqdm import tqdm
from transformers import PrinterCallback, TrainerCallback
from trl.trainer.sft_trainer import SFTTrainer

from .guidance import Heads, guidance_loss
from .loss import Projections, token_losses
from .packing import Pack

SAVE_SECONDS = 300
_WARM_UP = 0.03


def collate(items: list[dict[str, Any]]) -> dict[str, Any]:
    """A batch is one group, so nothing is ever padded."""
    return {"packs": [Pack(**fields) for fields in items[0]["packs"]]}


def _targets(packs: list[Pack]) -> int:
    return sum(len(packed.targets) for packed in packs)


class PackTrainer(SFTTrainer):
    """Minimises the mean loss per reply token of each step, however its rows are packed."""

    def __init__(
        self, evaluations: int, minutes: float | None, heads: Heads, **arguments: Any
    ) -> None:
        self._heads = heads
        self.progress = _Progress(evaluations, 60 * (minutes or math.inf))
        super().__init__(data_collator=collate, callbacks=[self.progress], **arguments)
        self.remove_callback(PrinterCallback)
        # Tells the trainer not to divide by the number of groups in a step again.
        self.model_accepts_loss_kwargs = self.loss_is_scaled_for_ga = True
        self._validation_targets = fmean(
            _targets(collate([item])["packs"]) for item in arguments["eval_dataset"]
        )

    def create_scheduler(self, num_training_steps: int, optimizer: Any = None) -> Any:
        def share_of_peak(step: int) -> float:
            done = self.progress.done(step, num_training_steps)
            # A step ahead, since a rate of zero would waste the first of very few steps.
            return min((done + 1 / num_training_steps) / _WARM_UP, 1) * (1 - done)

        stepped: Any = optimizer or self.optimizer
        self.lr_scheduler = LambdaLR(stepped, share_of_peak)
        return self.lr_scheduler

    def get_batch_samples(
        self, epoch_iterator: Any, num_batches: int, device: Any
    ) -> tuple[list[Any], int]:
        batches = list(islice(epoch_iterator, num_batches))
        packs = [packed for batch in batches for packed in batch["packs"]]
        self.progress.tokens += sum(len(packed.tokens) for packed in packs)
        return batches, _targets(packs)

    def compute_loss(  # pyright: ignore[reportIncompatibleMethodOverride]
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        total: Any = 0.0
        for packed in inputs["packs"]:
            # Validation packs have no pointers, so checkpoints are compared on their replies alone.
            projections: Projections | None = [] if packed.pointers else None
            total = total + token_losses(model, packed, projections).sum()
            if projections:
                total = total + len(packed.targets) * guidance_loss(
                    packed, projections, self._heads
                )
        # Validation averages over groups; dividing each by the mean size makes that the mean over tokens.
        return total / (num_items_in_batch or self._validation_targets)


class _Progress(TrainerCallback):
    """Shows the run, and says when to validate, to save and to stop."""

    def __init__(self, evaluations: int, most_seconds: float) -> None:
        self.tokens = 0
        self._evaluations, self._most_seconds = evaluations, most_seconds
        #: In steps, since the last resumption and before it.
        self._seconds = self._earlier = 0.0
        self._losses: deque[float] = deque(maxlen=20)
        self._saved = self._began = time.monotonic()

    @property
    def tokens_per_second(self) -> int:
        return round(self.tokens / self._seconds) if self._seconds else 0

    def done(self, step: int, steps: int) -> float:
        """How much of the run is over, by its steps or by its time, whichever ends first."""
        return min(max(step / steps, (self._earlier + self._seconds) / self._most_seconds), 1)

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._earlier = max((log.get("seconds", 0) for log in state.log_history), default=0)
        self._bar = tqdm(
            desc="training",
            total=state.max_steps,
            initial=state.global_step,
            unit="step",
            smoothing=0.02,
        )

    def on_step_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._began = time.monotonic()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        now, before = time.monotonic(), self.done(state.global_step - 1, state.max_steps)
        self._seconds += now - self._began
        done = self.done(state.global_step, state.max_steps)
        control.should_training_stop = done == 1
        control.should_evaluate = any(
            before < (n + 1) / self._evaluations <= done for n in range(self._evaluations)
        )
        control.should_save = control.should_evaluate or now - self._saved > SAVE_SECONDS

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._saved = time.monotonic()

    def on_log(self, args: Any, state: Any, control: Any, **event: Any) -> None:
        logs = event["logs"]
        if "loss" in logs:
            # Checkpoints keep the history, so a resumed run knows how much of its time is spent.
            state.log_history[-1]["seconds"] = self._earlier + self._seconds
            self._losses.append(logs["loss"])
            self._bar.set_postfix_str(
                f"{self.tokens_per_second} tokens/s, loss {fmean(self._losses):.4f}", False
            )
            self._bar.update()
        elif "eval_loss" in logs:
            self._bar.write(
                f"step {state.global_step}: validation loss {logs['eval_loss']:.4f}", self._bar.fp
            )

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar.close()
