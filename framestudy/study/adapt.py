"""What would coding some of the target's own texts add?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from framestudy.codebook import trainable
from framestudy.stats.scores import TARGET, count_copies, marks, wilson
from framestudy.study import jobs
from framestudy.study.study import Study

FEWEST_TESTED = 25
BOTH, ALONE = "source and target texts", "target texts alone"
COLUMNS = [
    "issue",
    "context",
    "training",
    "n_coded",
    "n",
    "accuracy",
    "accuracy_low",
    "accuracy_high",
]


@dataclass
class Adaptation:
    """For each target in another context; where there is none, for each target of AISC."""

    study: Study

    @cached_property
    def model(self) -> str | None:
        names = [name for name, model in self.study.models.items() if model.adapts]
        return self.study.reference if self.study.reference in names else next(iter(names), None)

    @cached_property
    def _trials(self) -> list[tuple[dict, pd.DataFrame, jobs.Job]]:
        if not self.model:
            return []
        tests = {
            key: (fit, rows) for fit in self.study.fits for key, rows in fit.test.groupby(TARGET)
        }
        regimes = ["AIAC", "SIAC"] if any(key[0].endswith("AC") for key in tests) else ["AISC"]
        # SIAC comes last and so wins: where the target's issue is in the source, it is used.
        nearest = {key[1:]: tests[key] for regime in regimes for key in tests if key[0] == regime}
        coded, trials = self.study.coded, []
        for (issue, context), (fit, rows) in sorted(nearest.items()):
            for draw in range(self.study.settings.adapt.draws):
                for about, train, test in self._draw(
                    coded.loc[fit.train], coded.loc[rows.index], draw
                ):
                    job = jobs.Job(self.model, self.study.models[self.model], train, test.text)
                    trials.append(({"issue": issue, "context": context, **about}, test, job))
        return trials

    def _draw(self, source: pd.DataFrame, target: pd.DataFrame, draw: int) -> list[tuple]:
        """Samples grow from one end of a shuffled target, and all are tested on what is left."""
        lots = np.random.default_rng([self.study.settings.seed, draw]).random(
            target.group.max() + 1
        )
        target = target.iloc[np.argsort(lots[target.group], kind="stable")]
        most = min(len(target) - FEWEST_TESTED, 0.75 * len(target))
        sizes = sorted(size for size in self.study.settings.adapt.sizes if size <= most)
        test = target[~target.group.isin(target.group[: max(sizes, default=0)])]
        if not sizes or test.empty:
            return []
        source = source.assign(focus=False)
        trials = [({"training": BOTH, "n_coded": 0}, source, test)]
        for size in sizes:
            own = target[:size][trainable(target.frame[:size])].assign(focus=True)
            trials.append(({"training": BOTH, "n_coded": size}, pd.concat([source, own]), test))
            if own.frame.nunique() > 1:
                trials.append(({"training": ALONE, "n_coded": size}, own, test))
        return trials

    @property
    def work(self) -> list[jobs.Job]:
        return [job for _, _, job in self._trials]

    def curve(self) -> pd.DataFrame:
        """Accuracy averaged over the draws. Its interval is that of one draw's test texts."""
        results = jobs.results(self.work, self.study.settings.cluster)
        trials = []
        for (about, test, _), result in zip(self._trials, results, strict=True):
            predicted = result.predictions.predicted.to_numpy()
            rows = marks(test.assign(predicted=predicted, copies=count_copies(test.group)))
            trials.append(
                about
                | {"n": test.group.nunique(), "accuracy": rows.right.sum() / rows.weight.sum()}
            )
        if not trials:
            return pd.DataFrame(columns=COLUMNS)
        curve = pd.DataFrame(trials).groupby(COLUMNS[:4], as_index=False).mean()
        curve[COLUMNS[-2:]] = [wilson(row.accuracy * row.n, row.n) for row in curve.itertuples()]
        return curve.astype({"n": int})
