study("fidelity", tables=["fidelity", "fidelity_summary"], paper=["fidelity_summary"], samples=True)
figure("fidelity", tables=["fidelity_summary"])
