"""The plain configs give lists of messages, equal to the trajectories', without `datasets`."""

import json

import duckdb
import pandas
import polars
import pytest
from tooldefer.manifest.stored import read_prompt, read_split


def with_pandas(files):
    frame = pandas.concat(pandas.read_parquet(file) for file in files)
    # A list comes back as a NumPy array.
    return json.loads(json.dumps(frame.to_dict("records"), default=list))


def with_pandas_as_verl_does(files):
    frame = pandas.concat(pandas.read_parquet(file, dtype_backend="pyarrow") for file in files)
    return [frame.iloc[index].to_dict() for index in range(len(frame))]


def with_polars(files):
    return polars.read_parquet(files).to_dicts()


def with_duckdb(files):
    with duckdb.connect() as connection:
        table = connection.read_parquet([str(file) for file in files])
        return [dict(zip(table.columns, row, strict=True)) for row in table.fetchall()]


def reply(call):
    text = json.dumps(call.as_dict(), ensure_ascii=False, separators=(",", ":"))
    return {"role": "assistant", "content": text}


def expected_row(config, row, prompt):
    request = {"role": "user", "content": prompt.user_turn(row.grounding, row.claim)}
    target = reply(row.call)
    columns = {
        "sft": {"messages": [request, target]},
        "prompt_completion": {"prompt": [request], "completion": [target]},
        "preference": {"prompt": [request], "chosen": [target], "rejected": [reply(row.rejected)]},
    }
    return columns[config] | {"id": row.id, "family": row.family, "route": row.route}


@pytest.mark.parametrize("config", ["sft", "prompt_completion", "preference"])
@pytest.mark.parametrize("read", [with_pandas, with_pandas_as_verl_does, with_polars, with_duckdb])
def test_a_plain_config_reads_back_as_its_trajectories(small_release, read, config):
    prompt = read_prompt(small_release)
    for split, count in {"train": 192, "validation": 96}.items():
        found = read(sorted(small_release.glob(f"data/{config}/{split}-*.parquet")))
        rows = read_split(small_release, split)
        assert len(found) == count
        assert found == [expected_row(config, row, prompt) for row in rows]
