study(
    "grid",
    tables=["datasets", "grid", "grid_rows", "grid_summary"],
    paper=["datasets", "grid_summary"],
    parameters={},
    samples=True,
    selections=True,
)
figure("grid_effective_count", tables=["grid_summary"], call="grid:draw_effective_count")
figure("grid_divergence", tables=["grid_summary"], call="grid:draw_divergence")
