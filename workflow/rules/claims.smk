from kentropy.pipeline.job_code import code_hash
from kentropy.studies.claims.claim import claimed_tables

study(
    "claims",
    call="claims.verdicts:run",
    parameters={"topics_hash": code_hash("kentropy.studies.claims.topics")},
    reads=claimed_tables(),
    paper=["claims"],
)
