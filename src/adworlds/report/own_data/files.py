"""The files of the report on one table. They can be checked before any modelling library is loaded."""

TABLES = (
    "effects",
    "budget",
    "plans",
    "gains",
    "independence",
    "sensitivity",
    "baseline",
    "agreement",
    "next_test",
)
FIGURE_NAMES = ("budget", "graph", "effects", "curves", "contributions", "holdout", "shap", "gains")
PAGE, TWIN = "report.html", "twin.yaml"
FILES = (
    PAGE,
    TWIN,
    *(f"{name}.csv" for name in TABLES),
    *(f"figures/{name}.{ending}" for name in FIGURE_NAMES for ending in ("png", "csv")),
)
