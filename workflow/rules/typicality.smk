from kentropy.methods import method_hash

study(
    "typical_theory",
    tables=[
        "typical_coin",
        "typical_coin_sets",
        "typical_survey",
        "typical_shell",
        "typical_meanings",
        "typical_meanings_points",
    ],
    paper=["typical_meanings"],
)
figure("typical_theory", tables=["typical_coin", "typical_coin_sets", "typical_survey", "typical_shell"])
figure("typical_meanings", tables=["typical_meanings", "typical_meanings_points"])

study(
    "typical_densities",
    tables=["typical_digits", "typical_digits_summary", "typical_digits_rates", "typical_bands"],
    paper=["typical_digits_summary"],
    samples=True,
)
figure("typical_densities", tables=["typical_digits_summary", "typical_digits_rates", "typical_bands"])

PICKERS = {name: method_hash(name) for name in config["typical_selections"]["methods"]}
study(
    "typical_selections",
    parameters={**config["typical_selections"], "methods": PICKERS},
    methods=list(PICKERS),
)
figure("typical_selections")
