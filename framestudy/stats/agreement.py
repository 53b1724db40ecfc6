"""How far coders agree."""

import numpy as np
import pandas as pd


def agreement(corpus: pd.DataFrame) -> pd.DataFrame:
    """Krippendorff's alpha over the texts that two or more coders read."""
    import krippendorff

    votes = [list(given.values()) for given in corpus.get("coders", []) if len(given) > 1]
    if not votes:
        return pd.DataFrame(columns=["texts", "unanimous", "alpha"])
    each = pd.Series(votes).explode()
    counts = each.groupby([each.index, each]).size().unstack(fill_value=0).to_numpy()
    alpha = np.nan
    if counts.shape[1] > 1:
        alpha = krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")
    unanimous = np.mean([len(set(given)) == 1 for given in votes])
    return pd.DataFrame({"texts": [len(votes)], "unanimous": [unanimous], "alpha": [alpha]})
