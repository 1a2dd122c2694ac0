"""`help()` is enough: every public name says what it takes and gives, and what it gives can be imported."""

import ast
import dataclasses
import inspect
import re
from functools import cached_property
from pathlib import Path

import pytest

import cp4gen
import cp4gen.paper

MODULES = cp4gen, cp4gen.diagnostics, cp4gen.paper
PUBLIC = {name: getattr(module, name) for module in MODULES for name in module.__all__}
CLASSES = {name: thing for name, thing in PUBLIC.items() if inspect.isclass(thing)}
FUNCTIONS = {name: thing for name, thing in PUBLIC.items() if inspect.isfunction(thing)}
# The manual leaves these out, since only the dashboard needs them.
DASHBOARD_ONLY = {"Study.picture", "Study.case_fit"}


def members_of(cls):
    """The public methods and properties that this package defines, inherited or not."""
    kinds = property, cached_property, classmethod, staticmethod
    return {
        name: getattr(cls, name)
        for base in cls.__mro__
        if base.__module__.startswith("cp4gen")
        for name, member in vars(base).items()
        if not name.startswith("_") and (inspect.isfunction(member) or isinstance(member, kinds))
    }


MEMBERS = {
    f"{owner}.{name}": each for owner, cls in CLASSES.items() for name, each in members_of(cls).items()
}
METHODS = {name: each for name, each in MEMBERS.items() if callable(each) and name not in DASHBOARD_ONLY}


def sections(thing):
    """By title, from the thing's own docstring: an inherited one describes something else."""
    parts = re.split(r"^(\w+)\n-{3,}\n", inspect.cleandoc(thing.__doc__ or ""), flags=re.M)
    return {"Summary": parts[0].strip()} | dict(zip(parts[1::2], map(str.strip, parts[2::2]), strict=True))


def entries(thing, title):
    heads = re.findall(r"^\S[^:\n]*", sections(thing).get(title, ""), flags=re.M)
    return {name.strip(" *\\") for head in heads for name in head.split(",")}


def arguments(thing):
    return set(inspect.signature(thing).parameters) - {"self"}


def check_call(thing):
    assert entries(thing, "Parameters") == arguments(thing)
    assert sections(thing).get("Returns")


@pytest.mark.parametrize("name", [name for name, each in PUBLIC.items() if inspect.getmodule(each)])
def test_a_public_name_has_a_summary_and_an_example(name):
    found = sections(PUBLIC[name])
    assert found["Summary"]
    assert ">>> " in found.get("Examples", "")


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_a_modules_docstring_lists_its_constants(module):
    constants = {name for name in module.__all__ if not inspect.getmodule(PUBLIC[name])}
    assert entries(module, "Attributes") == constants


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_gives_its_parameters_and_result(name):
    check_call(FUNCTIONS[name])


@pytest.mark.parametrize(
    "name",
    [
        name
        for name, cls in CLASSES.items()
        if not issubclass(cls, Exception) and not vars(cls).get("_is_protocol")
    ],
)
def test_a_class_gives_its_parameters_or_as_a_result_its_attributes(name):
    cls = CLASSES[name]
    if "Attributes" not in sections(cls) or "Parameters" in sections(cls):
        check_call(cls)
        return
    fields = (
        [each.name for each in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else arguments(cls)
    )
    # Sets keep these two only so that `contains` can check its argument.
    hidden = {"schema", "mistakable"} if "mistakable" in fields else set()
    assert {field for field in fields if not field.startswith("_")} - hidden <= entries(cls, "Attributes")


@pytest.mark.parametrize("name", MEMBERS)
def test_a_member_has_its_own_docstring(name):
    assert sections(MEMBERS[name])["Summary"]
    if name in METHODS and arguments(METHODS[name]):
        check_call(METHODS[name])


def test_what_a_call_returns_can_be_imported():
    trees = (ast.parse(path.read_bytes()) for path in Path(cp4gen.__file__).parent.rglob("*.py"))
    ours = {node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)}
    returned = {
        word
        for call in (FUNCTIONS | METHODS).values()
        for word in re.findall(r"\w+", str(inspect.signature(call).return_annotation))
    }
    assert {"SplitPredictor", "Slab"} <= returned & ours <= set(CLASSES)
