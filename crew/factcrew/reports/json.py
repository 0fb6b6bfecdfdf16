"""The report as data."""

from pydantic import BaseModel


def write(report: BaseModel) -> str:
    return report.model_dump_json(indent=2) + "\n"


write_claims = write
