"""What all sections of the config share."""

import difflib
import re
from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

T = TypeVar("T")


class Section(BaseModel):
    """A mapping that refuses unknown keys. A bare value stands for its `shorthand` key."""

    model_config = ConfigDict(
        frozen=True, coerce_numbers_to_str=True, ser_json_inf_nan="strings", allow_inf_nan=False
    )
    shorthand: ClassVar[str | None] = None

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if cls.shorthand and isinstance(data, str):
            return {cls.shorthand: data}
        data = {} if data is None else data
        for key in data if isinstance(data, dict) else []:
            require_choice(key, cls.valid_keys(data), "key")
        return data

    @field_validator("*", mode="wrap")
    @classmethod
    def _no_switch_as_number(cls, given: Any, read: ValidatorFunctionWrapHandler) -> Any:
        """Keep `shuffles: yes` from meaning one shuffle."""
        value = read(given)
        numeric = {type(item) for item in as_list(value)} <= {int, float}
        if numeric and any(isinstance(item, bool) for item in as_list(given)):
            raise ValueError("this takes a number, not yes or no.")
        return value

    @classmethod
    def valid_keys(cls, data: dict[str, Any]) -> list[str]:
        return list(cls.model_fields)


def require_choice(value: Any, choices: Iterable[str], noun: str) -> Any:
    """Pass a value that is among the choices; for any other, name them."""
    valid = list(choices)
    if value not in valid:
        folded = {choice.casefold(): choice for choice in valid}
        near = difflib.get_close_matches(str(value).casefold(), folded, n=1)
        hint = f" Did you mean {folded[near[0]]!r}?" if near else ""
        raise ValueError(f"unknown {noun} {value!r}.{hint} Valid: {', '.join(valid) or 'none'}.")
    return value


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _distinct(values: list[T]) -> list[T]:
    return list(dict.fromkeys(values))


def _name(text: str) -> str:
    if not re.fullmatch(r"[^\W_]([\w .+-]{0,78}[\w+-])?", text):
        raise ValueError(
            f"{text!r} cannot be a name, since names become folders. Start with a letter or digit, "
            "and use at most 80 letters, digits, spaces and . _ + -"
        )
    return text


def _location(text: str) -> str:
    if not text or set(text) & set("{}"):
        raise ValueError(f"{text!r} is empty or has braces, which Snakemake takes for wildcards.")
    return text


Names = Annotated[list[str], BeforeValidator(as_list), AfterValidator(_distinct)]
Several = Annotated[
    list[T], BeforeValidator(as_list), AfterValidator(_distinct), Field(min_length=1)
]
Name = Annotated[str, AfterValidator(_name)]
Location = Annotated[str, AfterValidator(_location)]
Positive = Annotated[float, Field(gt=0)]
Value = bool | int | float | str
