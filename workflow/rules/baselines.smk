from kentropy.methods import method_hash

COMPARED = ["diverse", "coreset", *config["comparison"]["methods"], *config["grid"]["methods"]]
try:
    COMPARED_HASHES = {name: method_hash(name) for name in COMPARED}
except InputError as error:
    raise WorkflowError(f"comparison.methods: {error}") from None

study(
    "comparison",
    call="comparison.runs",
    parameters={**config["comparison"], "methods": COMPARED_HASHES},
    samples=True,
    selections=True,
    each_dataset=True,
    methods=COMPARED,
    minutes=120,
)
study(
    "comparison_summary",
    call="comparison.summary",
    tables=["comparison_intervals", "comparison_summary", "comparison_losses"],
    paper=["comparison_summary", "comparison_losses"],
    reads=["comparison"],
)
figure("comparison", tables=["comparison_intervals", "comparison_summary"])
figure("comparison_curves", tables=["comparison_intervals"], call="comparison:draw_curves")

study("ordinary_scores", tables=["ordinary_scores", "ordinary_scores_points"])
figure("ordinary_scores", tables=["ordinary_scores", "ordinary_scores_points"])

SMOOTHING_TABLES = ["smoothing_likelihood", "smoothing_overlap", "smoothing_entropy"]
study("smoothing", tables=[*SMOOTHING_TABLES, "smoothing_fits"], paper=["smoothing_fits"])
figure("smoothing", tables=SMOOTHING_TABLES)

DPP_TABLES = [f"dpp_{name}" for name in "points kernel volume sizes repulsion picks closest".split()]
study("dpp_behaviour", tables=[*DPP_TABLES, "dpp_identities"])
figure("dpp_behaviour", tables=DPP_TABLES)
