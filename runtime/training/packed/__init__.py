"""Packing and guided attention: what a run adds to plain TRL training where the model allows it.

The rows of a group differ only after the grounding. A *pack* is one sequence that holds each of
their shared prefixes once, and has the loss and the gradients of the separate rows.

    trainer.py     where a run opts in, and the trainer for packs
    packs.py       examples to a pack
    loss.py        a pack's loss, and the trial that shows whether a model can be packed
    attention.py   attention that skips what a pack hides
    cells.py       for --guide-attention: the cells of a table and their labels
    pointers.py    for --guide-attention: where a model should look in a row
    guidance.py    for --guide-attention: the loss that teaches it to
"""
