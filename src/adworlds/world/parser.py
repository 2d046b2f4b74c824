"""From an equation's text to its tree. Python's parser supplies the syntax; nothing is ever executed."""

import ast
import re
import warnings
from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from itertools import count, pairwise
from typing import Any

import numpy as np

from adworlds.errors import InputError, unknown
from adworlds.world.events import check_window
from adworlds.world.expressions import Call, Expression, calls, causes
from adworlds.world.functions import BY_GROUP, FUNCTIONS

MAX_CHARACTERS = 4000
MAX_DEPTH = 100

_TOO_DEEP = (
    f"the equation is nested more than {MAX_DEPTH} deep, counting each term of a sum; split it between nodes"
)
_THOUSANDS = re.compile(r"(?<![\w.])[1-9]\d{0,2}(,\d{3})+(?!\d)")
_SYMBOLS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"},
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="},
}
_HINTS: dict[type, str] = {
    ast.BitXor: "write ** for a power",
    ast.BoolOp: "multiply tests for `and`, and take their max() for `or`",
    ast.IfExp: "write where(test, a, b)",
    ast.Tuple: "write numbers without commas",
}


# A parameter has one value, or one for each group of a panel.
Parameters = Mapping[str, float | Sequence[float]]


def parse(text: str, nodes: Collection[str], parameters: Parameters) -> Expression:
    """The checked tree of one equation, with parameters and other constants worked out."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the equation has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    text = " ".join(line.partition("#")[0].strip() for line in text.splitlines()).strip()
    if not text:
        raise InputError("the equation is empty")
    _check_commas(text)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode="eval")
    except (SyntaxError, ValueError) as error:
        reason = str(getattr(error, "msg", error)).split(";")[0]
        if reason == "too many nested parentheses":
            raise InputError(_TOO_DEEP) from None
        if reason.startswith("leading zeros") and "during(" in text:
            reason = 'write a date in quotes, as "2024-03-15"'
        raise InputError(f"cannot read the equation {_shortened(text)!r}: {reason}") from None
    except RecursionError, MemoryError:
        raise InputError(_TOO_DEEP) from None
    with np.errstate(all="ignore"):
        expression = _Reader(text, nodes, parameters).read(tree.body, 0)
    calendar = calls(expression, "calendar")
    if calendar and (causes(expression) or calls(expression, "noise")):
        raise InputError(
            f"{calendar[0].name}() needs a node of its own, with no other node and no noise in it"
        )
    return expression


def _shortened(text: str) -> str:
    return text if len(text) <= 60 else text[:57] + "..."


def _check_commas(text: str) -> None:
    """Refuse min(x, 1,500), which would run with three arguments. uniform(10,100) is left alone, since
    its writer puts no space after any comma."""
    for found in _THOUSANDS.finditer(text):
        if ", " in text or ",0" in found[0]:
            raise InputError(
                f"{found[0]} is ambiguous: write {found[0].replace(',', '')} for one number, "
                "or put a space after each comma"
            )


def _check_together(name: str, known: list[Any]) -> None:
    """Refuse constant arguments that are each possible, but not with one another."""
    if name == "adstock" and known[1] == 1 and known[2] is None:
        raise InputError("adstock() needs decay to be below 1, unless it has a length")
    if name == "around" and known[1] > known[2]:
        raise InputError("around() needs first to be at most last; days before the feast are negative")
    if name == "during":
        check_window(*known)


class _Reader:
    def __init__(self, text: str, nodes: Collection[str], parameters: Parameters) -> None:
        self.text, self.nodes, self.parameters = text, nodes, parameters
        self.places = count()

    def read(self, syntax: ast.expr, depth: int) -> Expression:
        if depth > MAX_DEPTH:
            raise InputError(_TOO_DEEP)
        match syntax:
            case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
                return self.constant(value, syntax)
            case ast.Name(id=name) if name in self.parameters:
                return self.parameter(name)
            case ast.Name(id=name) if name in self.nodes:
                return name
            case ast.Name(id=name):
                raise unknown("name", name, [*self.nodes, *self.parameters])
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return self.read(operand, depth + 1)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return self.operate("-", np.float64(0), self.read(operand, depth + 1), syntax)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _SYMBOLS:
                sides = self.read(left, depth + 1), self.read(right, depth + 1)
                return self.operate(_SYMBOLS[type(op)], *sides, syntax)
            case ast.Compare(ops=ops) if all(type(op) in _SYMBOLS for op in ops) and len(ops) <= 2:
                return self.compare(syntax, depth)
            case ast.Call(func=ast.Name(id=name)) if all(word.arg for word in syntax.keywords):
                return self.call(name, syntax, depth)
        hint = _HINTS.get(type(getattr(syntax, "op", None))) or _HINTS.get(type(syntax))
        hint = hint or "an equation has only numbers, names, + - * / **, comparisons and the listed functions"
        raise InputError(f"{self.source(syntax)!r} is not allowed: {hint}")

    def parameter(self, name: str) -> Expression:
        values = self.parameters[name]
        if isinstance(values, Sequence):
            return Call(BY_GROUP, (name,) * len(values), tuple(map(np.float64, values)))
        return np.float64(values)

    def quoted(self, name: str, parameter: str, syntax: ast.expr) -> Expression:
        if not (isinstance(syntax, ast.Constant) and isinstance(syntax.value, str)):
            raise InputError(f'{name}() needs {parameter} in quotes, as "{self.source(syntax)}"')
        return np.float64(FUNCTIONS[name].texts[parameter](syntax.value))

    def compare(self, syntax: ast.Compare, depth: int) -> Expression:
        terms = [self.read(term, depth + 1) for term in (syntax.left, *syntax.comparators)]
        if len(terms) > 2 and isinstance(terms[1], Call):
            raise InputError("in a < b < c, b must be a name; give it a node of its own")
        pairs = zip(syntax.ops, pairwise(terms), strict=True)
        tests = [self.operate(_SYMBOLS[type(op)], *pair, syntax) for op, pair in pairs]
        return reduce(lambda a, b: self.operate("*", a, b, syntax), tests)

    def operate(self, symbol: str, a: Expression, b: Expression, syntax: ast.AST) -> Expression:
        return self.folded(Call(symbol, ("a", "b"), (a, b)), syntax)

    def call(self, name: str, syntax: ast.Call, depth: int) -> Expression:
        if name not in FUNCTIONS:
            raise unknown("function", name, FUNCTIONS)
        function, signature = FUNCTIONS[name], FUNCTIONS[name].signature
        place = next(self.places) if function.kind == "noise" else 0
        named = {str(word.arg): word.value for word in syntax.keywords}
        if len(named) < len(syntax.keywords):
            raise InputError(f"{self.source(syntax)!r} gives an argument twice")
        try:
            bound = signature.bind(*syntax.args, **named)
        except TypeError as error:
            usage = ", ".join(
                str(each.replace(annotation=each.empty)) for each in signature.parameters.values()
            )
            raise InputError(f"{name}({usage}): {error}") from None
        bound.apply_defaults()
        parameters, arguments = [], []
        for parameter, given in bound.arguments.items():
            optional = signature.parameters[parameter].default is None
            for each in given if isinstance(given, tuple) else [given]:
                each = each if isinstance(each, ast.expr) else ast.Constant(each)
                absent = optional and isinstance(each, ast.Constant) and each.value is None
                if parameter in function.texts and not absent:
                    argument = self.quoted(name, parameter, each)
                else:
                    argument = None if absent else self.read(each, depth + 1)
                if parameter in function.fixed and isinstance(argument, Call | str):
                    alike = ", the same in every group" * bool(calls(argument, "group"))
                    raise InputError(f"{name}() needs {parameter} to be a number or a parameter{alike}")
                parameters.append(parameter)
                arguments.append(argument)
        known = [argument if isinstance(argument, float) else None for argument in arguments]
        for parameter, value in zip(parameters, known, strict=True):
            if parameter in function.rules and value is not None:
                function.check(name, parameter, value)
        _check_together(name, known)
        return self.folded(Call(name, tuple(parameters), tuple(arguments), place), syntax)

    def folded(self, call: Call, syntax: ast.AST) -> Expression:
        if call.function.kind == "plain" and all(isinstance(each, float) for each in call.arguments):
            return self.constant(call.apply(call.arguments), syntax)
        return call

    def constant(self, value: float, syntax: ast.AST) -> np.float64:
        if not abs(value) <= np.finfo(float).max.item():
            raise InputError(f"{self.source(syntax)} is not a finite number")
        return np.float64(value)

    def source(self, syntax: ast.AST) -> str:
        return _shortened(ast.get_source_segment(self.text, syntax) or self.text)
