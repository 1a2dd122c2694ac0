"""Python that repeats what the dashboard shows."""

from cp4gen.app.export.job import Job
from cp4gen.app.shell.visitor import visitor
from cp4gen.core.fitters import FITTERS
from cp4gen.study.facade import METHODS, Recipe


def script(job: Job) -> str:
    saved, cases = job.saved, job.cases.code
    lines = ["import cp4gen", ""]
    if saved is None or not cases.startswith("cp4gen.read("):
        code = _recipe_code(job.study.recipe.replace(reading={}))
        lines = ["import runpy", "", *lines] if "runpy.run_path" in code else lines
        lines += [visitor().dataset.code, f"study = cp4gen.Study(data, {code})"]
    if saved is None:
        lines += ["print(study.method.name, study.measure())", "print(study.sweep().to_string(index=False))"]
    predictor = "study.for_new_cases" if saved is None else f"cp4gen.load({saved!r})"
    if updates := [*["state.any_members()"] * visitor().any_members, *job.updates]:
        lines += [f"state = {each}" for each in (predictor, *updates)]
        predictor = "state"
    return "\n".join([*lines, f"cp4gen.write_sets('bounds.csv', {predictor}, {cases}, rows='case')", ""])


def _recipe_code(recipe: Recipe) -> str:
    """What `cp4gen --with` added has its name only in that command, so the script takes it from its file."""
    own, usual = [], Recipe()
    for setting, table in ("method", METHODS), ("fitter", FITTERS):
        if file := getattr(table[name := getattr(recipe, setting)], "file", None):
            own.append(f"{setting}=runpy.run_path({file!r})['{setting.upper()}S'][{name!r}]")
            recipe = recipe.replace(**{setting: getattr(usual, setting)})
    return f"cp4gen.{recipe!r}.replace({', '.join(own)})" if own else f"cp4gen.{recipe!r}"
