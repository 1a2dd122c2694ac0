"""What cp4gen raises, and warns of, when data or settings will not do."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, Self


class Choice(NamedTuple):
    """One answer to a question: what it means, and the keywords that give it."""

    label: str
    keywords: Mapping[str, Any]


class Remedy(NamedTuple):
    """What to do, in words that fit any front end, and the keywords that do it.

    `action` is the start of a sentence, such as "Name the outcome". Python ends it with the keyword, the
    command line with a flag, and the dashboard with a field.
    """

    action: str
    keywords: tuple[str, ...]
    choices: tuple[Choice, ...] = ()


class Message(str):
    """An error, warning or note in Python's wording, which keeps its parts for other front ends.

    >>> Message.of("It is unclear.", "Name the outcome", "outcome", {"none": []})
    'It is unclear. Name the outcome with `outcome`. The choices are outcome=[] (none).'
    """

    cause: str
    remedy: Remedy | None

    def __new__(cls, cause: str, remedy: Remedy | None = None) -> Self:
        self = super().__new__(cls, cause if remedy is None else f"{cause} {_in_python(remedy)}".strip())
        self.cause, self.remedy = cause, remedy
        return self

    @classmethod
    def of(
        cls,
        cause: str,
        action: str,
        keywords: str | tuple[str, ...],
        choices: Mapping[str, Any] | Sequence[Choice] = (),
    ) -> Self:
        """`choices` may be a dict from labels to values of the first keyword."""
        keywords = (keywords,) if isinstance(keywords, str) else keywords
        if isinstance(choices, Mapping):
            choices = [Choice(label, {keywords[0]: value}) for label, value in choices.items()]
        return cls(cause, Remedy(action, keywords, tuple(choices)))

    def after(self, start: str) -> "Message":
        return Message(start + self.cause, self.remedy)


def as_message(said: object) -> Message:
    """The parts of an error, a warning or a note. Plain text is a cause without a remedy."""
    if isinstance(said, BaseException) and len(said.args) == 1:
        said = said.args[0]
    return said if isinstance(said, Message) else Message(str(said))


class InputError(ValueError):
    """A refusal of a user's data or settings, or a question about them.

    The message names the cause and the remedy. `file` is the name of the file at fault, or "".

    Examples
    --------
    >>> from cp4gen import read
    >>> file = "f.csv", b"flow,stage,m1,m2\\n1.5,0.5,1,2\\n"
    >>> try:
    ...     read(file)
    ... except InputError as error:
    ...     print(error.keyword, read(file, **error.choices[0].keywords).observations)
    outcome [[1.5]]
    """

    file: str = ""

    @property
    def cause(self) -> str:
        """What is wrong or unclear, without Python's wording."""
        return as_message(self).cause

    @property
    def keyword(self) -> str:
        """The keyword that settles it, or ""."""
        remedy = as_message(self).remedy
        return remedy.keywords[0] if remedy else ""

    @property
    def choices(self) -> tuple[Choice, ...]:
        """The readings on offer, if any. Each has a `label`, and the `keywords` to pass."""
        remedy = as_message(self).remedy
        return remedy.choices if remedy else ()


class CP4GenWarning(UserWarning):
    """The result is valid, but is unlikely to be what was wanted.

    Examples
    --------
    >>> import warnings
    >>> from cp4gen import PCP, SplitConformal
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     predictor = SplitConformal(PCP()).conformalize([[0]], [1])
    >>> caught[0].category is CP4GenWarning, predictor.threshold
    (True, inf)
    """


def warn(words: str) -> None:
    """Warn the caller of a public function, if there is anything to say."""
    if words:
        warnings.warn(words, CP4GenWarning, stacklevel=3)


def question(
    cause: str,
    action: str,
    keywords: str | tuple[str, ...],
    choices: Mapping[str, Any] | Sequence[Choice] = (),
) -> InputError:
    """An error that a keyword settles."""
    return InputError(Message.of(cause, action, keywords, choices))


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Start a refusal with the name of its file, unless it has been put down to another."""
    try:
        yield
    except InputError as error:
        if not error.file:
            error.file, error.args = file, (as_message(error).after(f"{file}: "),)
        raise


def _in_python(remedy: Remedy) -> str:
    def spelled(choice: Choice) -> str:
        code = ", ".join(f"{name}={value!r}" for name, value in choice.keywords.items())
        code = code if len(code) < 200 else code[:199] + "…"
        return code if repr(choice.label) in code else f"{code} ({choice.label})"

    sentence = f"{remedy.action} with {' and '.join(f'`{name}`' for name in remedy.keywords)}."
    choices = "; ".join(map(spelled, remedy.choices))
    return f"{sentence} The choices are {choices}." if choices else sentence
