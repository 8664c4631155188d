"""Six whole days that stand for a year of hourly sun and load."""

import numpy as np
import pandas as pd

import kentropy as ke

hours, random = pd.date_range("2030", periods=8760, freq="h"), np.random.default_rng(0)
winter, noon = np.cos(2 * np.pi * hours.day_of_year / 365), -np.cos(2 * np.pi * hours.hour / 24)
sun = np.maximum(noon - 0.3 * winter, 0) * random.random(365).repeat(24)
year = pd.DataFrame({"sun": sun, "load": 50 + 8 * winter + 10 * noon - 7 * (hours.day_of_week > 4)})

typical = ke.coreset(year, 6, units=hours.date)
for day, weight in zip(typical.labels, typical.units.weights, strict=True):
    print(f"{day} stands for {365 * weight:.0f} days")
print(f"mean load {typical.weights @ year.load.iloc[typical.indices]:.2f}; the year's {year.load.mean():.2f}")
