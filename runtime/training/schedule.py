"""A run's timetable: its learning rate, and when it validates, saves and stops.

A run ends after its steps or its minutes, whichever comes first. So all of these go by the share
of the run that is over, where the trainer's own options could only count steps.
"""

import math
import time
from collections import deque
from statistics import fmean
from typing import Any

from transformers import TrainerCallback, TrainerControl, TrainerState

from ...source.progress import Progress
from ...source.terminal import note

_SECONDS_BETWEEN_SAVES = 300
_WARM_UP_SHARE = 0.03
_STEPS_IN_RECENT_LOSS = 20
_STAGE = "training"


class Schedule(TrainerCallback):
    """Times the steps, tells the trainer what is due after each, and reports to `progress`."""

    def __init__(self, evaluations: int, minutes: float | None, progress: Progress) -> None:
        #: How many tokens the steps have read since the last resumption. The trainer adds to it.
        self.tokens = 0
        self._evaluations = evaluations
        self._most_seconds = 60 * minutes if minutes else math.inf
        self._progress = progress
        # Only the time in steps counts, not that of loading, validating and saving.
        self._seconds_before_resuming = 0.0
        self._seconds_since_resuming = 0.0
        self._step_began = time.monotonic()
        self._last_saved = time.monotonic()
        self._recent_losses: deque[float] = deque(maxlen=_STEPS_IN_RECENT_LOSS)

    @property
    def tokens_per_second(self) -> int:
        """The speed of the steps since the last resumption."""
        if not self._seconds_since_resuming:
            return 0
        return round(self.tokens / self._seconds_since_resuming)

    def share_of_peak_rate(self, step: int, steps: int) -> float:
        """The learning rate over its peak. It rises for 3% of the run, and falls to zero."""
        done = self._share_done(step, steps)
        # A step ahead, since a rate of zero would waste the first of very few steps.
        warmed_up = min((done + 1 / steps) / _WARM_UP_SHARE, 1)
        return warmed_up * (1 - done)

    def on_train_begin(
        self, args: Any, state: TrainerState, control: TrainerControl, **event: Any
    ) -> None:
        """Take up the time that a stopped run had spent."""
        spent = [log.get("seconds", 0) for log in state.log_history]
        self._seconds_before_resuming = max(spent, default=0)
        self._progress(_STAGE, state.global_step, state.max_steps)

    def on_step_begin(
        self, args: Any, state: TrainerState, control: TrainerControl, **event: Any
    ) -> None:
        """Start the step's clock."""
        self._step_began = time.monotonic()

    def on_step_end(
        self, args: Any, state: TrainerState, control: TrainerControl, **event: Any
    ) -> None:
        """Say whether to validate, save or stop."""
        now = time.monotonic()
        before = self._share_done(state.global_step - 1, state.max_steps)
        self._seconds_since_resuming += now - self._step_began
        after = self._share_done(state.global_step, state.max_steps)

        marks = (number / self._evaluations for number in range(1, self._evaluations + 1))
        save_is_due = now - self._last_saved > _SECONDS_BETWEEN_SAVES
        control.should_evaluate = any(before < mark <= after for mark in marks)
        control.should_save = control.should_evaluate or save_is_due
        control.should_training_stop = after == 1
        self._progress(_STAGE, state.global_step, state.max_steps)

    def on_log(self, args: Any, state: TrainerState, control: TrainerControl, **event: Any) -> None:
        """Keep a step's loss and the time spent, and tell the user a validation's loss."""
        logs = event["logs"]
        if "loss" in logs:
            # Checkpoints keep the history, so a resumed run knows how much of its time is spent.
            state.log_history[-1]["seconds"] = self._seconds
            self._recent_losses.append(logs["loss"])
        elif "eval_loss" in logs:
            note(f"step {state.global_step}: validation loss {logs['eval_loss']:.4f}")

    def on_save(
        self, args: Any, state: TrainerState, control: TrainerControl, **event: Any
    ) -> None:
        """Tell the user how the run is doing."""
        self._last_saved = time.monotonic()
        if self._recent_losses:
            note(
                f"step {state.global_step}: saved; training loss {fmean(self._recent_losses):.4f}, "
                f"{self.tokens_per_second} tokens a second"
            )

    @property
    def _seconds(self) -> float:
        return self._seconds_before_resuming + self._seconds_since_resuming

    def _share_done(self, step: int, steps: int) -> float:
        by_steps = step / steps
        by_time = self._seconds / self._most_seconds
        return min(max(by_steps, by_time), 1)
