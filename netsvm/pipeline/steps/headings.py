"""The headings of the account of the inputs, alike in `netsvm check` and in the report."""

_HEADINGS = {
    "cohort": "Cohort {cohort}",
    "network": "Network {network}",
    "align": "{cohort} on {network}",
    "pool": "{cohort} on {network}",
    "gene_sets": "Gene sets for {cohort} on {network}",
    "transfer": "Models of {train} on {network}, in other cohorts",
    "shared_patients": "Shared patients",
}


def heading(step: str, names: dict[str, str]) -> str:
    return _HEADINGS[step].format(**names)
