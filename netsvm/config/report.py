"""The config's section on the report."""

from typing import Literal

from pydantic import Field

from netsvm.config.base import Names, Section, Several


class ReportSpec(Section):
    """`formats` are the figures' files besides SVG; `characteristics` are columns to describe."""

    formats: Several[Literal["svg", "pdf", "png"]] = Field(default=["svg"])
    characteristics: Names = Field(default_factory=list)
