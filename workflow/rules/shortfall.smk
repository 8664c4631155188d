study(
    "shortfall",
    tables=["shortfall", "shortfall_summary"],
    paper=["shortfall_summary"],
    samples=True,
    threads=2,
)
figure("shortfall", tables=["shortfall_summary"])
