"""One fit of `media_mix` beside one of Kübler's searches: 1,000 Optuna trials, each over five folds."""

from benchmarks.processes import timed
from benchmarks.rows import Row, check_agreement

TRIALS = 1_000


def ours(columns, y, dates):
    import pandas as pd

    from adworlds import MediaMixModel

    X = pd.DataFrame(columns, index=dates)
    return lambda: {"r2": MediaMixModel(list(columns)).fit(X, y).score(X, y)}


def optuna(columns, y, pipeline, trials):
    import optuna
    import pandas as pd
    from sklearn.model_selection import TimeSeriesSplit, cross_val_score

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    X = pd.DataFrame(columns)

    def tuned(trial):
        for channel, steps, _ in pipeline[0].transformers:
            steps.set_params(
                adstock__decay=trial.suggest_float(f"{channel} strength", 0, 1),
                adstock__length=trial.suggest_int(f"{channel} length", 0, 6),
                saturation__scale=1 / trial.suggest_float(f"{channel} a", 0, 0.01),
            )
        return pipeline

    def work():
        study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
        study.optimize(lambda trial: cross_val_score(tuned(trial), X, y, cv=TimeSeriesSplit()).mean(), trials)
        return {"r2": tuned(study.best_trial).fit(X, y).score(X, y)}

    return work


def run():
    from adworlds.articles.kuebler.tables import CHANNELS, his_pipeline, kuebler_data

    data = kuebler_data()
    case = {"columns": {name: data[name].to_numpy() for name in CHANNELS}, "y": data["Sales"].to_numpy()}
    pipeline = his_pipeline(dict.fromkeys(CHANNELS, (0.5, 1, 1.0)))
    (own,) = timed(ours, [case | {"dates": data.index.to_numpy()}])
    _, peer = timed(optuna, [case | {"pipeline": pipeline, "trials": n} for n in (2, TRIALS)], "media_mix")
    check_agreement("Optuna", own.answer, peer.answer, r2=0.03)
    note = f"Training R² {own.answer['r2']:.3f} against {peer.answer['r2']:.3f}"
    return [Row("Kübler's 200 weeks", own.seconds, f"{TRIALS:,} trials", peer.seconds, faster=500, note=note)]
