"""Python that repeats what the dashboard shows."""

from cp4gen.study.recipe import Recipe


def script(data: str, recipe: Recipe, cases: str, saved: str | None = None) -> str:
    """`data` is code that makes `data`, and `cases` an expression. `saved` names a calibration to apply."""
    lines = ["import cp4gen", ""]
    if saved is None or not cases.startswith("cp4gen.read("):
        lines += [data, f"study = cp4gen.Study(data, cp4gen.{recipe!r})"]
    if saved is None:
        lines += ["print(study.method.name, study.measure())", "print(study.sweep().to_string(index=False))"]
    predictor = "study.predictor" if saved is None else f"cp4gen.load({saved!r})"
    return "\n".join([*lines, f"cp4gen.write_sets('bounds.csv', {predictor}, {cases}, rows='case')", ""])
