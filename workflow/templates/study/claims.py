"""What must be true of the tables. A claim that fails makes the run fail, once all else is written."""

from kentropy.studies.claims.claim import bounded, cells


def claims():
    return [bounded("No selection leaves every row uncovered", cells("my_study", "coverage"), ">", 0)]
