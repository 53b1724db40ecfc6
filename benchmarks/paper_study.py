"""The paper's study on the evaluation data: python benchmarks/paper_study.py DATA [roberta]"""

import sys
from pathlib import Path

import pandas as pd
import record

import framestudy
from framestudy import paper_table
from framestudy.settings import REGIMES
from framestudy.study import jobs


def settings(folder, models):
    files = [str(Path(folder, f"{name}.csv").resolve()) for name in ["news", "tweets", "forum"]]
    targets = {"source": "news", "issues": ["guns", "immigration"]}
    return {
        "title": "Guns and immigration",
        "codebook": "mfc",
        "corpora": files,
        "models": models,
    } | targets


def roberta_on_immigration(folder):
    """The one fit that trains on all the immigration articles."""
    study = framestudy.load_study(settings(folder, ["roberta"]))
    [(test, job)] = [(t, job) for fit, t, job in study.work() if fit.trained_on == "immigration"]
    predicted = jobs.results([job])[0].labels.predicted.to_numpy()
    return test.assign(model="roberta", frame=study.coded.frame, predicted=predicted)


if __name__ == "__main__":
    folder, out = sys.argv[1], record.WORK / "report"
    if "roberta" in sys.argv[2:]:
        scores = framestudy.score(
            record.once("roberta-full", lambda: roberta_on_immigration(folder))
        )
        record.write("roberta", paper_table(scores, REGIMES))
    else:
        framestudy.run(settings(folder, ["svm", "weighted-svm", "lexicon", "majority"]), out)
        record.write("paper", paper_table(pd.read_csv(out / "scores.csv"), REGIMES))
