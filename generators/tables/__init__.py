"""Rows on a user's own tables. A file passes through these modules in this order.

    files (workbook, parquet, documents)  ->  an Extract: the visible cells, and the prose around
    grid, frame, columns, keys, notation  ->  a Layout: heads, and a figure for each cell
    series, totals, covering              ->  items by period, and which include others
    measures, naming                      ->  a unit, a nature and a name for each
    cutting, windows, sheets              ->  groundings, and the topics that make sense on each
    claims, subsets, rows                 ->  trajectories

figures, units, periods, timeline, heads and words read single cells and headings for them.
"""
