"""`tooldefer init --from`."""

import ast
import json
import runpy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tooldefer.manifest.authoring import TODO
from tooldefer.manifest.authoring.schemas import draft_toolset
from tooldefer.manifest.toolsets import load_toolset

SCHEMA = {
    "type": "object",
    "properties": {"size": {"type": "number", "description": "The size."}},
    "required": ["size"],
}
FUNCTION = {"name": "double", "description": "Double a size.", "parameters": SCHEMA}
MCP = {"name": "double", "description": "Double a size.", "inputSchema": SCHEMA}
NULL = {"type": "null"}
UNIT = {"enum": ["km", "mi"], "type": "string", "title": "Unit"}


@pytest.fixture
def init(run, tmp_path):
    def write(content, folder="tools"):
        file = tmp_path / "tools.json"
        file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return run("init", tmp_path / folder, "--from", file)

    return write


def declared(tmp_path):
    return runpy.run_path(str(tmp_path / "tools/toolset.py"))["toolset"].declaration.tools


def with_properties(properties, **more):
    schema = {"type": "object", "properties": properties, "required": list(properties), **more}
    return [{"name": "tool", "description": "A tool.", "parameters": schema}]


@pytest.mark.parametrize(
    "content",
    [
        [FUNCTION],
        FUNCTION,
        [{"type": "function", "function": FUNCTION}],
        {"model": "any", "tools": [{"type": "function", "function": FUNCTION}]},
        {"tools": [{"type": "web_search"}, {"type": "function", "strict": True, **FUNCTION}]},
        {"functions": [FUNCTION]},
        [MCP],
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": [MCP]}},
        json.dumps([MCP], indent=1).replace("\n", "\r\n").encode("utf-8-sig"),
    ],
)
def test_every_form_of_a_list_gives_the_same_tool(init, tmp_path, content):
    assert init(content).exit_code == 0
    [tool] = declared(tmp_path)
    assert (tool.name, tool.description) == ("double", "Double a size.")
    assert tool.kinds == {"size": "number", "claimed": "number", "decimal_places": "places"}
    assert tool.arguments["size"].description == "The size."


@pytest.mark.parametrize(
    ("name", "schema", "kind", "optional", "where"),
    [
        (
            "cap",
            {"anyOf": [{"type": "number"}, NULL], "default": None},
            "number",
            True,
            "grounding",
        ),
        ("cap", {"type": ["integer", "null"]}, "number", True, "grounding"),
        ("fee", {"anyOf": [{"type": "number"}, {"type": "string"}]}, "number", False, "grounding"),
        ("from_unit", {"$ref": "#/$defs/Unit"}, "choice", False, "grounding"),
        ("toUnit", {"allOf": [{"$ref": "#/$defs/Unit"}]}, "choice", False, "claim"),
        ("scale", {"anyOf": [{"$ref": "#/$defs/Unit"}, NULL]}, "choice", True, "grounding"),
        ("scale", {"oneOf": [{"const": "km"}, {"const": "mi"}]}, "choice", False, "grounding"),
        ("scale", {"enum": ["km", "mi", None]}, "choice", True, "grounding"),
        ("inclusive", {"type": "boolean"}, "boolean", False, "claim"),
        ("end_year", {"type": "integer"}, "year", False, "claim"),
        ("visits_per_year", {"type": "integer"}, "number", False, "grounding"),
        ("start", {"type": "string", "format": "date"}, "date", False, "grounding"),
        ("fees", {"type": "array", "items": {"type": "number"}}, "numbers", False, "grounding"),
    ],
)
def test_a_property_becomes_an_argument(init, tmp_path, name, schema, kind, optional, where):
    result = init(with_properties({name: schema}, **{"$defs": {"Unit": UNIT}}))
    argument = declared(tmp_path)[0].arguments[name]
    assert (argument.kind, argument.optional, argument.where) == (kind, optional, where)
    assert kind != "choice" or argument.choices == ["km", "mi"]
    assert not result.stderr


def test_what_no_argument_can_say_is_named(init, tmp_path):
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}}}
    properties = {
        "age": {"type": "integer", "minimum": 18},
        "rows": {"type": "array", "items": {"type": "object"}},
        "patient": {"type": "object", "properties": {"weight": {"type": "number"}}},
        "chain": {"$ref": "#/$defs/Node"},
        "other": {"$ref": "other.json#/Thing"},
    }
    tools = [{"type": "web_search"}, *with_properties(properties, **{"$defs": {"Node": node}})]
    notes = init({"tools": tools, "nextCursor": "2"}).stderr
    for words in ('"minimum": 18', "tool, rows: no kind", "other.json", "web_search", "nextCursor"):
        assert words in notes
    arguments = declared(tmp_path)[0].arguments
    assert arguments["patient_weight"].kind == "number"
    assert arguments["rows"] is arguments["other"] is arguments["chain" + "_next" * 4] is TODO


def test_names_that_will_not_do_are_changed_and_the_toolset_then_loads(init, run, tmp_path):
    number = {"type": "number", "description": "A number."}
    arguments = ["from", "unit", "unit_", "self", "oracle", "2nd", "größe", "a-b", "a b", "重さ"]
    names = ["sum", "class", "defer", "compare", "multi_call", "a.b", "a/b", "x_v1", "x_v2", "9"]
    [tool] = with_properties(dict.fromkeys(arguments, number))
    assert 'is called "from" in the schema' in init([tool | {"name": n} for n in names]).stderr

    file = tmp_path / "tools/toolset.py"
    text = file.read_text().replace("unit=TODO", "unit=None").replace("[TODO]", '["{value}"]')
    operands = ", ".join(declared(tmp_path)[0].operands)
    text = text.replace("oracle=TODO", f"oracle=lambda {operands}: 1")
    file.write_text(text.replace("return TODO", "return 1"))
    operations = load_toolset(str(file)).contract.operations
    assert len({operation.family for operation in operations}) == len(names)
    assert len(operations[0].roles) == len(arguments) + 2


def test_run_unfinished_it_says_which_tool_lacks_what(init, run, tmp_path):
    bare = {"name": "halve", "parameters": {"properties": {"exact": {"type": "boolean"}}}}
    init([FUNCTION, bare])
    file = tmp_path / "tools/toolset.py"
    file.write_text(file.read_text().replace("return TODO  #", "return 2 * size  #", 1))
    result = run("preview", "--toolset", file)
    _, double, halve = result.stderr.splitlines()
    assert result.exit_code == 2
    assert "double lacks its unit; its oracle; its scene, in double_scene; its wordings" in double
    assert "halve lacks its docstring; a description of exact; the words that say exact" in halve
    assert "its calculation" in halve


PIECES = ['"""', "'''", '"', "\\", "\n", "\r", "\0", "\x1b", "\u2028", "{0}", "}", "#", " ", "é"]
TEXT = st.lists(st.sampled_from([*PIECES, "raise SystemExit", "word " * 9]), max_size=12)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(TEXT.map(lambda pieces: "x" + "".join(pieces)))
def test_text_from_a_schema_stays_text(tmp_path_factory, text):
    properties = {
        "size": {"type": "string", "description": text, "pattern": text, "default": text},
        "mode": {"enum": [text], "description": text},
        text: {"type": "object", "description": text},
    }
    tool = {"name": text, "description": text, "parameters": {"properties": properties}}
    file = tmp_path_factory.getbasetemp() / "texts.json"
    file.write_text(json.dumps([tool]))
    source = draft_toolset("texts", file).source

    assert all(line.isprintable() for line in source.split("\n"))
    assert not any(isinstance(node, ast.Raise) for node in ast.walk(ast.parse(source)))
    namespace = {}
    exec(source, namespace)
    [found] = namespace["toolset"].declaration.tools
    assert found.description == " ".join(text.split())
    assert found.arguments["size"].description == found.function.__defaults__[0] == text
    assert found.arguments["mode"].choices == [text]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'[\n{"name": "a",}]', "tools.json:2: not valid JSON"),
        ("[]".encode("utf-16"), "is not UTF-8"),
        (b"[" * 100 + b"]" * 100, "nested more than"),
        ({"error": "none"}, "must be a list of OpenAI function schemas or of MCP tools"),
        ([], "has no function tool"),
        ([FUNCTION, {"description": "No name."}], "tool 2 must be an object with a name"),
        ([FUNCTION] * 513, "the most is 512"),
    ],
)
def test_a_bad_file_is_refused_and_nothing_is_written(init, tmp_path, content, message):
    result = init(content)
    assert result.exit_code == 2 and message in result.stderr
    assert not (tmp_path / "tools").exists()


@pytest.mark.parametrize(
    ("folder", "name"),
    [("My Tools", "my-tools"), ("2024", "tools-2024"), ("v1", "tools-v1"), ("工具", "tools")],
)
def test_the_toolset_is_named_after_its_folder(run, tmp_path, folder, name):
    run("init", tmp_path / folder)
    assert load_toolset(str(tmp_path / folder)).contract.name == name
