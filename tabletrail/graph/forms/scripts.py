"""Works out what a control's script would send, without running it: the fields it sets, and the form or URL."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import quote

from selectolax.lexbor import LexborNode

from tabletrail.graph.forms.fields import HtmlForm, attribute, name_of
from tabletrail.graph.forms.javascript import ScriptFunction, statements

_Value = str | int | None
_MOST_CALLS = 12
_NAME = re.compile(r"[\w$-]+")
_THIS_VALUE = re.compile(r"this\.value|this(\.options)?\[.*\]\.value|jQuery\(this\)\.val\(\)")
_THIS_DATA = re.compile(r"this\.dataset\.(\w+)|jQuery\(this\)\.data\('([\w-]+)'\)|.*\('data-([\w-]+)'\)")
_LOCATION = re.compile(r"((window|document|self|top|parent)\.)*location(\.href|\.assign|\.replace)?")
_FACES_LINK = re.compile(r"(mojarra\.)?(jsf)?cljs|PrimeFaces\.addSubmitParam|myfaces\.oam\.submitForm|oamSubmitForm")
_FACES_AJAX = re.compile(r"(mojarra|myfaces|PrimeFaces)\.ab|(jsf|faces)\.ajax\.request|RichFaces\.ajax")
_RUNS_ITS_STRINGS = re.compile(r"(window\.)?setTimeout|(jsf|faces)\.util\.chain")


@dataclass
class ScriptEffect:
    values: dict[str, str] = field(default_factory=dict)
    """By the name of the field that is set."""
    form: HtmlForm | None = None
    action: str = ""
    submits: bool = False
    url: str = ""
    """The address that it goes to or loads."""
    loads: bool = False
    """Whether it fetches `url` in the background."""
    calls: list[str] = field(default_factory=list)
    """The functions that it calls."""
    unknown_arguments: list[str] = field(default_factory=list)
    """Those given to functions that the page itself does not define."""
    is_unclear: bool = False


class ScriptReader:
    """`value` is what `this.value` gives, as in a drop-down list's handler."""

    def __init__(
        self, forms: list[HtmlForm], functions: dict[str, ScriptFunction], control: LexborNode, value: str = ""
    ) -> None:
        self._forms, self._functions, self._control, self._value = forms, functions, control, value
        self.effect = ScriptEffect()

    def read(self, source: str, names: dict[str, ast.expr] | None = None) -> None:
        self._run(statements(source), names or {})

    def _run(self, block: Iterable[ast.stmt], names: dict[str, ast.expr]) -> None:
        for statement in block:
            match statement:
                case ast.If(test=test, body=body, orelse=otherwise):
                    holds = self._holds(_with_names(test, names))
                    self._run([*body, *otherwise] if holds is None else body if holds else otherwise, names)
                case ast.Assign(targets=[target], value=value):
                    self._assign(target, _with_names(value, names), names)
                case ast.Expr(value=ast.Call() as call):
                    self._call(_with_names(call, names))
                case ast.AugAssign():
                    self.effect.is_unclear = True

    def _holds(self, test: ast.expr) -> bool | None:
        """None unless the condition is a flag, or compares two known values."""
        match test:
            case ast.Name(id="true" | "false"):
                return test.id == "true"
            case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq() as operator], comparators=[right]):
                sides = self._evaluate(left), self._evaluate(right)
                return None if None in sides else (str(sides[0]) == str(sides[1])) == isinstance(operator, ast.Eq)
        return None

    def _assign(self, target: ast.expr, value: ast.expr, names: dict[str, ast.expr]) -> None:
        if _LOCATION.fullmatch(ast.unparse(target)):
            self._go_to(value)
        elif isinstance(target, ast.Attribute):
            self._set(_with_names(target.value, names), target.attr, value)
        elif isinstance(target, ast.Name) and not (target.id in names and isinstance(value, ast.Constant)):
            names[target.id] = value  # Setting a constant over a given value is a guard, as in: if (n < 1) n = 1

    def _set(self, element: ast.expr, what: str, value: ast.expr) -> None:
        effect, text = self.effect, self._evaluate(value)
        if what == "action" and text is not None:
            effect.action = str(text)
        elif what == "value" and (found := self._field(element)):
            effect.form, name = found
            # Two values for one field come from the branches of a condition.
            effect.is_unclear |= text is None or effect.values.setdefault(name, str(text)) != str(text)
        elif what == "action":
            effect.is_unclear = True

    def _go_to(self, url: ast.expr) -> None:
        text = self._evaluate(url)
        self.effect.is_unclear |= not isinstance(text, str) or bool(self.effect.url)
        self.effect.url = str(text)

    def _call(self, call: ast.expr) -> None:
        if not isinstance(call, ast.Call) or len(self.effect.calls) > _MOST_CALLS:
            return
        name, arguments = ast.unparse(call.func), call.args
        if isinstance(call.func, ast.Attribute) and isinstance(call.func.value, ast.Call):
            self._call(call.func.value)  # The earlier links of a chain of calls.
            name = f".{call.func.attr}"
        self.effect.calls.append(name)
        if self._framework_call(name, arguments) or self._browser_call(name, call):
            return
        if function := self._functions.get(name):
            self.read(function.body, dict(zip(function.parameters, arguments, strict=False)))
        elif "." not in name and name != "jQuery":
            self.effect.submits |= bool(self.effect.values) and "submit" in name.lower()
            self.effect.unknown_arguments += [str(text) for text in map(self._evaluate, arguments) if text is not None]

    def _browser_call(self, name: str, call: ast.Call) -> bool:
        method, arguments = name.rpartition(".")[2], call.args
        element = call.func.value if isinstance(call.func, ast.Attribute) else call.func
        if method in ("submit", "requestSubmit") and name not in self._functions:
            self.effect.submits = True
            self.effect.form = self.effect.form or self._form(element)
        elif method == "val" and arguments:
            self._set(element, "value", arguments[0])
        elif method in ("attr", "prop", "setAttribute") and len(arguments) == 2:
            self._set(element, str(self._evaluate(arguments[0])), arguments[1])
        elif method in ("attr", "prop") and arguments and isinstance(given := arguments[0], ast.Dict):
            for key, value in zip(given.keys, given.values, strict=True):
                self._set(element, ast.unparse(key).strip("'") if key else "", value)
        elif _LOCATION.fullmatch(name) and arguments:
            self._go_to(arguments[0])
        elif name in ("fetch", "jQuery.get", ".load") and len(arguments) == 1:
            self._go_to(arguments[0])
            self.effect.loads = True
        elif _RUNS_ITS_STRINGS.fullmatch(name):
            for source in map(self._evaluate, arguments):
                self.read(source if isinstance(source, str) else "")
        else:
            return False
        return True

    def _framework_call(self, name: str, arguments: list[ast.expr]) -> bool:
        """The calls by which ASP.NET Web Forms and JavaServer Faces post a page back."""
        effect = self.effect
        if name in ("__doPostBack", "WebForm_PostBackOptions"):
            texts = [str(self._evaluate(each) or "") for each in arguments] + [""] * 5
            effect.values |= {"__EVENTTARGET": texts[0], "__EVENTARGUMENT": texts[1]}
            effect.action = texts[4]
        elif name == "WebForm_DoPostBackWithOptions" and arguments:
            self._call(arguments[0])
        elif _FACES_LINK.fullmatch(name) and len(arguments) > 1:
            effect.form = self._form(arguments[0])
            if isinstance(link := self._evaluate(arguments[1]), str):
                effect.values[f"{self._evaluate(arguments[0])}:_idcl"] = link
            effect.values |= {name: value for each in arguments[1:] for name, value in self._pairs(each)}
        elif _FACES_AJAX.fullmatch(name) and (own_id := attribute(self._control, "id")):
            effect.values[own_id] = own_id  # Sent as a plain postback, it brings the whole page.
        else:
            return False
        effect.submits = True
        return True

    def _pairs(self, node: ast.expr) -> list[tuple[str, str]]:
        """Of an object, or of an array of pairs."""
        pairs: list[list[ast.expr]] = []
        if isinstance(node, ast.Dict):
            pairs = [[key, value] for key, value in zip(node.keys, node.values, strict=True) if key]
        elif isinstance(node, ast.List):
            pairs = [each.elts for each in node.elts if isinstance(each, ast.List) and len(each.elts) == 2]
        return [(str(self._evaluate(name)), str(self._evaluate(value))) for name, value in pairs]

    def _evaluate(self, node: ast.expr) -> _Value:
        match node:
            case ast.Constant(value=str() | int() as value):
                return value
            case ast.FormattedValue(value=inner):
                return self._evaluate(inner)
            case ast.JoinedStr(values=parts):
                texts = list(map(self._evaluate, parts))
                return None if None in texts else "".join(map(str, texts))
            case ast.BinOp(left=left, op=operator, right=right):
                return _calculate(self._evaluate(left), operator, self._evaluate(right))
            case ast.UnaryOp(op=ast.USub(), operand=inner):
                return _calculate(0, ast.Sub(), self._evaluate(inner))
            case ast.Call(func=ast.Name(id="parseInt" | "Number"), args=[inner, *_]):
                return _calculate(self._evaluate(inner), ast.Mult(), 1)
            case ast.Call(func=ast.Name(id="encodeURIComponent" | "escape"), args=[inner]):
                return None if (text := self._evaluate(inner)) is None else quote(str(text), safe="")
        return self._from_page(node)

    def _from_page(self, node: ast.expr) -> str | None:
        source = ast.unparse(node)
        if _THIS_VALUE.fullmatch(source):
            return self._value or attribute(self._control, "value")
        if data := _THIS_DATA.fullmatch(source):
            return attribute(self._control, f"data-{data[data.lastindex or 0]}".lower())
        if source.endswith((".value", ".val()")) and (found := self._field(node)):
            form, name = found
            return self.effect.values.get(name, dict(form.entries).get(name))
        return None

    def _field(self, element: ast.expr) -> tuple[HtmlForm, str] | None:
        """The form and the name of the field that an expression such as `document.f.page` or `$("#page")` means."""
        words = _words(element)
        named = self._form(element)
        for word in words:
            for form in [named] if named else self._forms:
                for each in form.fields:
                    if word in (name_of(each), attribute(each, "id")) and name_of(each):
                        return form, name_of(each)
        return None

    def _form(self, element: ast.expr) -> HtmlForm | None:
        if (index := re.search(r"forms\[(\d+)\]", ast.unparse(element))) and int(index[1]) < len(self._forms):
            return self._forms[int(index[1])]
        words = set(_words(element))
        return next((form for form in self._forms if words & {name_of(form.node), attribute(form.node, "id")}), None)


def _words(element: ast.expr) -> list[str]:
    """The strings and names in an expression, the last first."""
    source = ast.unparse(element).removesuffix(".value").removesuffix(".val()")
    return [*re.findall(r"'#?([^']+)'", source)[::-1], *_NAME.findall(source)[::-1]]


def _with_names(node: ast.expr, names: dict[str, ast.expr]) -> ast.expr:
    """The expression with each variable replaced by what it was given."""

    class Replacer(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> ast.expr:
            return names.get(name.id, name)

    if not (names and any(isinstance(each, ast.Name) and each.id in names for each in ast.walk(node))):
        return node
    source = ast.unparse(node)  # Parsed statements are shared, and so must not be changed.
    replaced: ast.expr = Replacer().visit(ast.parse(source, mode="eval").body)
    return replaced if len(ast.unparse(replaced)) < 2_000 else ast.Name("unknown")


def _calculate(left: _Value, operator: ast.operator, right: _Value) -> _Value:
    if left is None or right is None:
        return None
    if isinstance(operator, ast.Add):
        return left + right if isinstance(left, int) and isinstance(right, int) else f"{left}{right}"
    if not all(re.fullmatch(r"-?[0-9]{1,12}", str(each)) for each in (left, right)):
        return None
    if isinstance(operator, ast.Sub):
        return int(left) - int(right)
    return int(left) * int(right) if isinstance(operator, ast.Mult) else None
