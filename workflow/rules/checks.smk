study(
    "references",
    call="references.tables:run",
    tables=[
        "reference_scores",
        "reference_essay",
        "reference_concavity",
        "reference_stars",
        "reference_scales",
    ],
)

study(
    "reparameterisation",
    tables=["reparameterisation", "reparameterisation_points", "reparameterisation_entropy"],
    samples=True,
)
figure("reparameterisation", tables=["reparameterisation", "reparameterisation_points"])

study("limits", tables=["limits", "limits_tangent"], samples=True)
figure("limits", tables=["limits", "limits_tangent"])

study("properness", tables=["properness", "properness_datasets"], samples=True)
figure("properness", tables=["properness", "properness_datasets", "reference_stars"])
