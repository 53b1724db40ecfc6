"""The job that fits a model and measures sentences with it."""

from dataclasses import dataclass

import pandas as pd

from framestudy.sentences.measures import measure, profile
from framestudy.study import jobs
from framestudy.study.regimes import hold_out


@dataclass
class SentenceJob(jobs.Job):
    """Its predictions are the measures of the test sentences, whose index names their texts."""

    merged: dict[str, str]

    def inputs(self) -> list:
        return [*super().inputs(), pd.factorize(self.test.index)[0].tolist(), self.merged]

    def run(self) -> jobs.Result:
        model = jobs.fit(self.model, self.train)
        if halves := hold_out(self.train):
            model.sentences_ = profile(model, jobs.fit(self.model, halves[0]), *halves, self.merged)
        return jobs.Result(measure(model, self.test), {})
