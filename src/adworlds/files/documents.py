"""YAML files, read strictly and checked against a schema."""

import re
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from yaml.reader import Reader

from adworlds.errors import InputError, unknown

MAX_BYTES = 200_000
MAX_NESTING = 12
BLANKS = ("", "~", "null")
_WORDINGS = {
    "float_parsing": "should be a plain number, such as 25000 or 0.3",
    "int_parsing": "should be a whole number, without commas",
    "list_type": "should be a list in square brackets",
    "dict_type": "should hold indented lines of `name: value`",
    "string_type": "should be one value, without brackets or braces around it",
}


class Schema(BaseModel):
    """The keys that a kind of file may have."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def at_most(limit: int) -> BeforeValidator:
    """For a count: reads 1e5 as a whole number, and names the limit to a larger one of any length."""

    def checked(value: Any) -> Any:
        try:
            number = float(text := str(value))
        except ValueError:
            return value
        if number > limit:
            shown = f"{number:,.0f}" if number < 1e15 else text[:20] + "..." * (len(text) > 20)
            raise ValueError(f"{shown} is past the limit of {limit:,}")
        return number if "e" in text.lower() else value

    return BeforeValidator(checked)


class _Loader(yaml.BaseLoader):
    """Reads every scalar as text, so that the schema decides what `no`, `2020` or `1e5` is."""

    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        line = self.peek_event().start_mark.line + 1
        if self.check_event(yaml.AliasEvent):
            raise InputError(f"line {line}: YAML aliases (*name) are not read; write the value out")
        if self.depth > MAX_NESTING:
            raise InputError(f"line {line}: nested more than {MAX_NESTING} deep")
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def fetch_more_tokens(self) -> Any:
        try:
            return super().fetch_more_tokens()
        except ValueError, OverflowError:
            raise InputError(
                f"line {self.line + 1}: not valid YAML: an escape or a version is out of range"
            ) from None

    def construct_scalar(self, node: Any) -> Any:
        """JSON writes a rare character as two escapes, which YAML leaves apart."""
        try:
            return node.value.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeError:
            raise InputError(
                f"line {node.start_mark.line + 1}: not valid YAML: \\u names no character"
            ) from None

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        seen: dict[str, int] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"line {line}: a key should be one name, without brackets or braces")
            if node.flow_style and value.value == "" and not value.style:
                raise InputError(
                    f"line {line}: {key.value[:40]!r} has no value. Inside {{...}} every comma ends an entry; "
                    "give each equation a line of its own, and write numbers without commas"
                )
            if key.value in seen:
                raise InputError(f"line {line}: {key.value[:80]!r} is repeated from line {seen[key.value]}")
            seen[key.value] = line
        return super().construct_mapping(node, deep)


def read_text(path: Path) -> str:
    """A YAML file's text, with spaces for tabs, which YAML refuses but editors insert."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"is larger than the limit of {MAX_BYTES:,} bytes")
    try:
        text = Reader(content).prefix(len(content))
    except yaml.YAMLError:
        raise InputError("is not UTF-8 text; save it as UTF-8") from None
    return "".join(f"{line.expandtabs(4)}\n" for line in text.strip("\ufeff\0").splitlines())


def read_document(path: Path) -> dict[str, Any]:
    """The file's keys and values. A key left blank counts as absent."""
    text = read_text(path)
    try:
        document = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        # A key that lacks its colon is noticed only on the line after it.
        mark = error.context_mark if "simple key" in str(error.context) else error.problem_mark
        line = f"line {mark.line + 1}: " if mark else ""
        problem = ", ".join(filter(None, [error.context, error.problem]))
        hint = "; check the indent, and put the value in quotes" if "not allowed here" in problem else ""
        if re.search(r"(?m)^ *(\w+:|-)?\xa0", text):
            hint = "; replace the file's no-break spaces with plain ones"
        raise InputError(f"{line}not valid YAML: {problem}{hint}") from None
    if not isinstance(document, dict):
        raise InputError("should hold lines of `key: value`")
    return {key: value for key, value in document.items() if value not in BLANKS}


def validated[S: Schema](schema: type[S], document: dict[str, Any]) -> S:
    """The document as an instance of the schema, or an error about its first fault."""
    for key in document:
        if key not in schema.model_fields:
            raise unknown("key", key, schema.model_fields)
    try:
        return schema.model_validate(document)
    except ValidationError as error:
        fault = error.errors()[0]
    place = ": ".join(part for part in fault["loc"] if isinstance(part, str) and not part.startswith("<"))
    if fault["type"] == "missing" and len(fault["loc"]) == 1:
        raise InputError(f"the key {place!r} is required")
    if fault["type"] == "value_error":
        raise InputError(": ".join(filter(None, [place, str(fault["ctx"]["error"])])))
    if fault["type"] == "too_long":
        count, limit = fault["ctx"]["actual_length"], fault["ctx"]["max_length"]
        raise InputError(f"{place}: has {count:,} entries; the limit is {limit:,}")
    message = fault["msg"].removeprefix("Input ").split(", unable to")[0]
    message = _WORDINGS.get(fault["type"], message)
    given = f", not {fault['input'][:60]!r}" if isinstance(fault["input"], str) else ""
    raise InputError(f"{place}: {message[0].lower()}{message[1:]}{given}")
