"""What the report and the review page share: the row template, the stylesheet and the escaping."""

import json
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from .marking import mark_claim, mark_grounding

REPORT_PAGE = Path(__file__).with_name("report_page")


def environment(*folders: Path) -> Environment:
    """The report's templates and those in `folders`. Every value that they show stays text."""
    templates = Environment(
        loader=FileSystemLoader([*folders, REPORT_PAGE]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"count": "{:,}".format, "percent": "{:.1%}".format, "spelled": _spelled}
    templates.globals.update(mark_claim=mark_claim, mark_grounding=mark_grounding)
    return templates


def stylesheet() -> str:
    """The look of both pages."""
    return (REPORT_PAGE / "style.css").read_text(encoding="utf-8")


def policy_source(inline: str) -> str:
    """The words by which a content security policy allows this one script or style."""
    return f"'sha256-{b64encode(sha256(inline.encode()).digest()).decode()}'"


def _spelled(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
