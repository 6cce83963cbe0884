"""What particular servers refuse, want and leave unsaid, each played by a mock."""

import pytest
from chat_server import chat_server, completion, prompt_of, refusal
from tooldefer.runtime.models import Endpoint, Journal, Reply, ask


def ask_in_turn(server, *texts, **settings):
    model = Endpoint("m", server.url, concurrency=1, retries=0, **settings)
    return ask(model, [[{"role": "user", "content": text}] for text in texts], 8)


def openai_reasoning_model(body):
    if "chat_template_kwargs" in body:
        return refusal("Unknown parameter: 'chat_template_kwargs'.")
    if "max_tokens" in body:
        return refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if body.get("reasoning_effort") == "none":
        return refusal("Unsupported value: 'reasoning_effort' does not support 'none'.")
    if "temperature" in body:
        return refusal("Unsupported value: 'temperature' does not support 0 with this model.")
    if "logprobs" in body:
        return refusal("You are not allowed to request logprobs from this model", 403)
    if body["max_completion_tokens"] < 1000:
        return completion("", finish_reason="length")
    return "1"


def test_a_reasoning_model_s_refusals_are_learnt_once():
    with chat_server(openai_reasoning_model) as server:
        assert ask_in_turn(server, "a", "b", "c") == [Reply("1")] * 3
    assert [prompt_of(sent.body) for sent in server.seen][-3:] == ["a", "b", "c"]


def test_other_servers_get_max_tokens_and_thinking_off():
    with chat_server(lambda _: "1") as server:
        ask_in_turn(server, "a")
    [sent] = server.seen
    assert (sent.body["max_tokens"], "max_completion_tokens" in sent.body) == (8, False)
    assert sent.body["chat_template_kwargs"] == {"enable_thinking": False}
    assert sent.body["reasoning_effort"] == "none"


def test_a_server_need_not_name_the_parameter_that_it_does_not_know():
    def strict(body):
        known = {"model", "messages", "stream", "max_tokens", "temperature", "logprobs"}
        return "1" if body.keys() <= known else refusal("Extra inputs are not permitted", 422)

    with chat_server(strict) as server:
        assert ask_in_turn(server, "a") == [Reply("1")]
    assert server.seen[-1].body["temperature"] == 0


def test_a_complaint_that_quotes_one_bad_request_changes_no_other():
    def answer(body):
        return refusal(f"Unsupported input: {body}") if prompt_of(body) == "bad" else "1"

    with chat_server(answer) as server:
        bad, good = ask_in_turn(server, "bad", "good")
    assert (bad.error[:8], good.content) == ("HTTP 400", "1")
    assert server.seen[-1].body | {"messages": 0} == server.seen[0].body | {"messages": 0}


@pytest.mark.parametrize(("key", "azure_header"), [("secret", "secret"), ("eyJ0.token", None)])
def test_a_key_is_sent_as_azure_wants_it_and_a_token_only_as_a_bearer(key, azure_header):
    with chat_server(lambda _: "1") as server:
        ask_in_turn(server, "a", api_key=key)
    headers = server.seen[0].headers
    assert (headers["api-key"], headers["Authorization"]) == (azure_header, f"Bearer {key}")


def cutting_at(context):
    """Each word takes two tokens, and what does not fit is dropped unsaid."""
    return lambda body: completion(
        "1", prompt_tokens=min(2 * len(prompt_of(body).split()), context)
    )


@pytest.mark.parametrize(
    ("words", "context", "is_cut", "calls"),
    [
        (300, 4096, False, 1),
        (1024, 4096, False, 2),
        (2060, 4096, True, 2),
        (2060, 4095, True, 2),
        (9000, 4096, True, 2),
        (9000, 3333, True, 2),
        (9000, 1, False, 1),
    ],
)
def test_a_prompt_that_the_server_cut_is_an_error(words, context, is_cut, calls):
    with chat_server(cutting_at(context)) as server:
        [reply] = ask_in_turn(server, "crate " * words)
    assert ("cut the prompt" in (reply.error or ""), len(server.seen)) == (is_cut, calls)
    assert reply.content == ("" if is_cut else "1")


def test_a_reply_without_tools_never_answers_for_one_with_them():
    journal = Journal()
    request = [{"role": "user", "content": "a"}]
    tools = [{"type": "function", "function": {"name": "f"}}]
    with chat_server(lambda body: str(len(body.get("tools", ())))) as server:
        [plain] = ask(Endpoint("m", server.url), [request], 8, journal)
        [native] = ask(Endpoint("m", server.url, tools=tools), [request], 8, journal)
    assert (plain.content, native.content) == ("0", "1")
