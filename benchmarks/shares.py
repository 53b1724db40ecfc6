"""Shares by party from 200 coded tweets: python benchmarks/shares.py DATA"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import record

import framestudy

REPEATS = 300

if __name__ == "__main__":
    news, tweets = (
        framestudy.read_corpus(Path(sys.argv[1], f"{n}.csv"), "mfc") for n in ("news", "tweets")
    )
    model = framestudy.make_model("hybrid").fit(news.text, news.frame)
    tweets = tweets[["party", "frame"]].assign(predicted=model.predict(tweets.text))
    truth = pd.crosstab(tweets.party, tweets.frame, normalize="index").stack()
    truth = truth[truth > 0].rename_axis(["group", "frame"]).rename("truth")
    runs = []
    for repeat in range(REPEATS):
        sampled = np.random.default_rng(repeat).permutation(len(tweets)) < 200
        labels = tweets.assign(sampled=sampled, frame=tweets.frame.where(sampled))
        ours = framestudy.frame_shares(labels, by="party", codebook="mfc")
        # A classifier that says one thing of every text adds nothing to the sample.
        alone = framestudy.frame_shares(
            labels.assign(predicted="Other"), by="party", codebook="mfc"
        )
        raw = ours.assign(share=ours.raw, low=np.nan, high=np.nan)
        for method, shares in {
            "raw counts": raw,
            "the sample alone": alone,
            "corrected": ours,
        }.items():
            runs.append(
                shares.join(truth, on=["group", "frame"], how="inner").assign(method=method)
            )
    runs = pd.concat(runs)
    runs = runs.assign(
        error=(runs.share - runs.truth).abs(),
        covered=runs.truth.between(runs.low, runs.high).astype(float).where(runs.low.notna()),
        width=runs.high - runs.low,
    )
    by_frame = (
        100
        * runs.groupby(["group", "method", "frame"], sort=False)[
            ["error", "covered", "width"]
        ].mean()
    )
    table = by_frame.groupby(["group", "method"], sort=False).agg(
        **{
            "mean error": ("error", "mean"),
            "worst frame's error": ("error", "max"),
            "coverage": ("covered", "mean"),
            "worst frame's coverage": ("covered", "min"),
            "mean width": ("width", "mean"),
        }
    )
    record.write(
        "shares",
        table.round(1).reset_index(names=["party", "method"]).sort_values("party", kind="stable"),
    )
