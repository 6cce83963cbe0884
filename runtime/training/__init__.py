"""Fine-tuning a selector on a release, and calibrating its confidence thresholds.

Start at release.py, which is what `tooldefer train` calls. Then read fit.py, and the plain TRL
training in trainer.py. The folder packed/ is a quicker way to the same loss, and guided attention.
"""
