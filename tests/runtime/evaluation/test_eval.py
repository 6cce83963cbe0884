import json
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from chat_server import chat_server, completion, prompt_of
from tooldefer.manifest.stored import read_prompt, read_split
from tooldefer.runtime.checking.decision import NEVER
from tooldefer.runtime.checking.selector import SelectorRecord, write_selector
from tooldefer.runtime.evaluation.cases import read_cases
from tooldefer.runtime.evaluation.figures import Rate, rate_of
from tooldefer.runtime.evaluation.scoring import score_reply
from tooldefer.runtime.models import Reply
from tooldefer.runtime.reward import make_reward
from tooldefer.source import canonical_json
from tooldefer.validators.v1 import V1

GROUNDING = "| | 2021 | 2020 |\n|---|---|---|\n| Apples | 150 | 120 |\n| Pears | 90 | 60 |"


def change(claimed, old="120", new="150"):
    arguments = {
        "operation": "percent_change",
        "old": old,
        "new": new,
        "claimed": claimed,
        "decimal_places": 0,
    }
    return {"name": "arithmetic_relation_v1", "arguments": arguments}


def defer(reason="absolute_difference"):
    return {"name": "defer", "arguments": {"reason": reason}}


# The claim, its label and target; the selector's reply and confidence; the verifier's label.
TRIALS = {
    "repair": ("Apples rose 25%.", "1", change("25"), change("25"), 0.9, "0"),
    "regression": (
        "Apples abroad grew 25%.",
        "1",
        change("25"),
        change("25", "60", "90"),
        0.4,
        "1",
    ),
    "lucky": ("Apples abroad rose 30%.", "0", change("30"), change("30", "60", "90"), 0.6, "0"),
    "guarded": ("Apples gained 25%.", "1", change("25"), change("25", "121", "150"), 0.9, "1"),
    "other reason": ("Apples rose by 30.", "1", defer(), defer("average"), 0.9, "1"),
    "unparsable": ("Apples rose by 31.", "0", defer(), "I would defer.", 0.9, "1"),
}


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture
def cases(tmp_path):
    records = [
        {"id": id, "grounding": GROUNDING, "claim": t[0], "label": t[1], "call": t[2]}
        for id, t in TRIALS.items()
    ]
    return write(tmp_path / "cases.jsonl", records)


@pytest.fixture
def replies(tmp_path):
    records = [
        {"id": id, "reply": t[3], "confidence": t[4], "fallback_label": t[5]}
        for id, t in TRIALS.items()
    ]
    return write(tmp_path / "replies.jsonl", records)


@pytest.fixture
def report(run):
    def report(*arguments):
        done = run("eval", *arguments, "--json")
        assert done.exit_code == 0, done.output
        return json.loads(done.stdout)

    return report


def counts(figures, *names):
    return [(figures[name]["count"], figures[name]["total"]) for name in names]


def test_each_figure_counts_what_its_name_says(report, cases, replies):
    made = report(cases, "--replies", replies, "--threshold", 0.5)
    overall, names = made["overall"], ("coverage", "solved", "verdicts_right")
    assert counts(overall, "parse_rate", "route_accuracy", "exact_call") == [(5, 6), (5, 6), (1, 6)]
    assert counts(overall["raw"], *names) == [(4, 6), (1, 4), (2, 4)]
    assert counts(overall["after_guard"], *names) == [(3, 6), (1, 4), (2, 3)]
    assert counts(overall["after_threshold"], *names) == [(2, 6), (1, 4), (2, 2)]
    assert counts(overall["hybrid"], "verifier_accuracy", "hybrid_accuracy") == [(4, 6), (5, 6)]
    assert overall["fallbacks"] == {
        "low_confidence": 1,
        "guarded": 1,
        "deferred": 1,
        "parse_failure": 1,
    }
    assert counts(made["families"]["defer"]["absolute_difference"], "route_accuracy") == [(1, 2)]
    assert [tuple(point.values()) for point in made["curve"]] == [
        (NEVER, 1, 0, 1),
        (0.6, 2, 0, 1),
        (0.4, 3, 1, 1),
    ]


def test_at_a_threshold_of_zero_the_unsure_call_is_a_regression(run, cases, replies, tmp_path):
    done = run(
        "eval",
        cases,
        "--replies",
        replies,
        "--threshold",
        0,
        "--plot",
        tmp_path / "p.svg",
        "--details",
        tmp_path / "d.jsonl",
    )
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert {"repairs 1", "regressions 1", "hybrid 66.7% [30-90] 4/6"} <= set(lines)
    details = map(json.loads, (tmp_path / "d.jsonl").read_text().splitlines())
    assert [case["id"] for case in details if case["wrong_verdict"]] == ["regression"]
    plot = ElementTree.parse(tmp_path / "p.svg").getroot()
    assert len(plot.find("{*}polyline").get("points").split()) == 3
    assert "threshold 0: 1 wrong of 3" in plot.itertext()


def test_the_curve_starts_with_the_calls_that_are_confirmed(report, cases, replies, tmp_path):
    prompt = V1.prompts["compact"]
    record = SelectorRecord("0" * 64, prompt.sha256, V1.registry_sha256, "base", NEVER)
    selector = tmp_path / "selector"
    write_selector(selector, record, prompt)
    made = report(cases, "--replies", replies, "--model", selector, "--plot", tmp_path / "p.svg")
    assert counts(made["overall"]["after_threshold"], "solved", "verdicts_right") == [
        (1, 4),
        (1, 1),
    ]
    assert [tuple(point.values()) for point in made["curve"]] == [
        (NEVER, 1, 0, 1),
        (0.6, 2, 0, 1),
        (0.4, 3, 1, 1),
    ]
    assert "threshold 1: 0 wrong of 1" in ElementTree.parse(tmp_path / "p.svg").getroot().itertext()


def test_intervals_are_wilson_s():
    assert rate_of([True] * 8 + [False] * 2) == Rate(8, 10, 0.8, 0.490162, 0.943318)
    assert rate_of([False] * 5) == Rate(0, 5, 0, 0, 0.434482)
    assert rate_of([]) == Rate(0, 0)


def test_saved_replies_score_the_same_without_any_model(report, cases, tmp_path):
    def answer(body):
        [trial] = (trial for trial in TRIALS.values() if trial[0] in prompt_of(body))
        if trial is TRIALS["guarded"]:
            return 400, b"no"
        return trial[5] if body["model"] == "v" else completion(json.dumps(trial[3]), [-trial[4]])

    with chat_server(answer) as server:
        models = [
            "--model",
            "m",
            "--endpoint",
            server.url,
            "--verifier",
            "v",
            "--verifier-endpoint",
            server.url,
        ]
        live = report(cases, *models, "--save", tmp_path / "saved")
    assert (
        live["overall"]["fallbacks"]["model_error"],
        live["overall"]["hybrid"]["unlabelled"],
    ) == (1, 1)
    assert report(cases, "--replies", tmp_path / "saved") | {"setup": None} == live | {
        "setup": None
    }


def test_a_reason_that_the_toolset_has_dropped_makes_a_tool_claim_judged_by_label(cases):
    wider = replace(V1, dropped=("absolute_difference",))
    case = read_cases(cases, wider)[0][-1]
    assert (case.route, case.call, case.actual) == ("tool", None, None)
    assert score_reply(case, Reply(json.dumps(change("31"))), wider).solved
    assert not score_reply(case, Reply(json.dumps(defer("average"))), wider).route_right


def test_a_case_without_a_call_is_judged_by_actual_and_label(report, tmp_path):
    case = {
        "grounding": GROUNDING,
        "claim": "Apples rose 25%.",
        "label": 1,
        "route": "tool",
        "call": None,
    }
    records = [case | {"actual": actual, "reply": change("25")} for actual in ("25.0", "24")]
    overall = report(write(tmp_path / "cases.jsonl", records))["overall"]
    assert counts(overall, "exact_call") + counts(overall["raw"], "solved") == [(0, 0), (1, 2)]


def test_the_reader_alone_solves_plain_cases(report, cases):
    overall = report(cases, "--baseline", "--limit", 3)["overall"]
    assert counts(overall["after_threshold"], "solved") == [(1, 3)]


def test_missing_replies_and_clashing_outputs_are_refused(run, cases, tmp_path):
    before = cases.read_bytes()
    for options, message in [
        (
            ["--replies", write(tmp_path / "one", [{"id": "lucky", "reply": ""}])],
            "5 of 6 cases have no reply",
        ),
        (
            ["--replies", write(tmp_path / "two", [{"id": 1}, {"id": "1"}])],
            "two:2: the id '1' is used twice",
        ),
        (["--baseline", "--save", cases], "name another"),
        (["--baseline", "--plot", tmp_path / "absent" / "p.svg"], "folder does not exist"),
    ]:
        done = run("eval", cases, *options)
        assert (done.exit_code, message in done.stderr) == (2, True), done.output
    assert cases.read_bytes() == before


def test_the_targets_of_a_release_score_full_marks_without_its_audit(
    report, small_release, tmp_path
):
    release = shutil.copytree(
        small_release, tmp_path / "release", ignore=shutil.ignore_patterns("audit*")
    )
    rows, prompt = list(read_split(release, "validation")), read_prompt(release)
    targets = {prompt.user_turn(row.grounding, row.claim): canonical_json(row.call) for row in rows}
    with chat_server(lambda body: targets[prompt_of(body)]) as server:
        made = report(release, "--model", "m", "--endpoint", server.url, "--threshold", 0)
    assert counts(made["overall"], "exact_call") == [(96, 96)]
    assert counts(made["overall"]["after_threshold"], "solved", "verdicts_right") == [
        (48, 48),
        (48, 48),
    ]
    unseen = sum(bool(row.origin.unseen) for row in rows)
    assert (made["novelty"]["seen"]["cases"], made["novelty"]["unseen"]["cases"]) == (
        96 - unseen,
        unseen,
    )


def test_the_audit_needs_final_as_a_split_and_as_a_file(run, report, small_release):
    for source in (
        [small_release, "--split", "audit"],
        [small_release / "trajectories" / "audit-00000.jsonl"],
    ):
        refused = run("eval", *source, "--baseline")
        assert (refused.exit_code, "--final" in refused.stderr) == (2, True)
        assert report(*source, "--baseline", "--final", "--limit", 4)["overall"]["cases"] == 4


def test_a_selector_is_not_scored_on_a_release_with_another_prompt(run, small_release, tmp_path):
    [other] = (prompt for prompt in V1.prompts.values() if prompt != read_prompt(small_release))
    write_selector(
        tmp_path, SelectorRecord("0" * 64, other.sha256, V1.registry_sha256, "base"), other
    )
    done = run("eval", small_release, "--model", tmp_path)
    assert (done.exit_code, "was trained with the prompt" in done.stderr) == (2, True)


def test_the_reward_puts_the_target_first_and_a_wrong_verdict_last(small_release):
    reward, rows = make_reward(small_release), list(read_split(small_release, "train"))
    targets = [[{"role": "assistant", "content": canonical_json(row.call)}] for row in rows]
    assert set(
        reward(completions=targets, id=[row.id for row in rows], prompts=None, trainer_state=None)
    ) == {1}
    mistakes = reward(
        completions=[canonical_json(row.rejected) for row in rows], id=[row.id for row in rows]
    )
    # A deferral for a wrong reason is half right.
    assert set(mistakes) == {-1, 0, 0.5}
    deferred = next(row.id for row in rows if row.family == "average")
    assert reward(completions=[json.dumps(defer()), "defer"], id=[deferred] * 2) == [0.5, -0.5]
    with pytest.raises(ValueError, match="not a train or validation row"):
        reward(completions=[""], id=[next(read_split(small_release, "audit")).id])


def test_trl_trains_with_the_reward_on_a_release_s_columns(small_release, tmp_path):
    trl, transformers = pytest.importorskip("trl"), pytest.importorskip("transformers")
    from datasets import load_dataset

    tokenizer = transformers.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    sizes = {
        "hidden_size": 8,
        "intermediate_size": 8,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
    }
    transformers.LlamaForCausalLM(
        transformers.LlamaConfig(vocab_size=len(tokenizer), **sizes)
    ).save_pretrained(tmp_path / "m")
    settings = {
        "max_steps": 1,
        "per_device_train_batch_size": 2,
        "num_generations": 2,
        "max_completion_length": 3,
    }
    trainer = trl.GRPOTrainer(
        str(tmp_path / "m"),
        reward_funcs=make_reward(small_release),
        args=trl.GRPOConfig(
            str(tmp_path),
            use_cpu=True,
            logging_steps=1,
            report_to=[],
            save_strategy="no",
            **settings,
        ),
        train_dataset=load_dataset(
            str(small_release), "prompt_completion", split="train", cache_dir=str(tmp_path)
        ),
        processing_class=tokenizer,
    )
    trainer.train()
    assert trainer.state.log_history[0]["rewards/selector_reward/mean"] == -0.5
