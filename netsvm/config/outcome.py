"""The config's section on a cohort's outcome."""

from typing import Literal, Self

from pydantic import model_validator

from netsvm.config.base import Positive, Section, Several, Value


class Outcome(Section):
    column: str | None = None
    positive: Several[Value] | None = None
    continuous: bool = False
    time: str | None = None
    event: str | None = None
    horizon: Positive | None = None
    event_values: Several[Value] | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        given = {name for name, value in self if value not in (None, False)}
        follow_up = {"time", "event", "horizon"}
        columns = [{"column"}, {"column", "positive"}, {"column", "continuous"}]
        if given not in [*columns, follow_up, follow_up | {"event_values"}]:
            raise ValueError(
                "give {column, positive} for two classes, {column} for more, {column, continuous: "
                "true} for a number, or {time, event, horizon}. "
                f"This has {', '.join(sorted(given)) or 'no key'}."
            )
        return self

    def refuse_among(self, covariates: list[str]) -> None:
        own = {_letters(name) for name in (self.column, self.time, self.event) if name}
        for name in covariates:
            if _letters(name) in own:
                raise ValueError(f"{name} is the outcome, so it cannot be a covariate too.")

    @property
    def task(self) -> Literal["two classes", "several classes", "continuous"]:
        if self.continuous:
            return "continuous"
        return "two classes" if self.positive or self.time else "several classes"


def _letters(column: str) -> str:
    return "".join(filter(str.isalnum, column.casefold()))
