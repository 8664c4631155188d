study(
    "worked_example",
    tables=["worked_example", "worked_example_points", "worked_example_path"],
    paper=["worked_example"],
)
figure("worked_example", tables=["worked_example_points"])
figure("worked_example_path", tables=["worked_example_path", "worked_example_points"])
