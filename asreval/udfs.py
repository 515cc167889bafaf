"""The normalizer and the scorer as Spark column functions, for ad-hoc work."""

from collections.abc import Callable

import pandas as pd
from pyspark.sql import Column, SparkSession
from pyspark.sql.functions import pandas_udf

from asreval.align.explaining import normalize_texts
from asreval.engines.spark.arrow import spark_schema
from asreval.run.pairs import PAIR_COLUMNS, score_pairs
from asreval.text.profiles import ProfileLike, load_profile

_SCORE_COLUMNS = PAIR_COLUMNS.remove(0).remove(0)  # less the texts that were passed in


def normalize_udf(profile: ProfileLike = "standard", lang: str | None = None) -> Callable[..., Column]:
    """From a text to its tokens, as an array. Null stays null."""
    loaded = load_profile(profile)

    def normalize(texts: pd.Series) -> pd.Series:
        tokens = normalize_texts(texts.fillna("").tolist(), loaded, lang)
        return pd.Series(tokens, index=texts.index, dtype=object).where(texts.notna(), None)

    return pandas_udf(normalize, "array<string>")  # type: ignore[call-overload]


def score_udf(profile: ProfileLike = "standard", lang: str | None = None) -> Callable[..., Column]:
    """From a reference and a hypothesis to a struct of counts, rates and the alignment.

    A null hypothesis is all deletions, and a null reference gives null fields.
    """
    loaded = load_profile(profile)

    def score(refs: pd.Series, hyps: pd.Series) -> pd.DataFrame:
        scored = score_pairs(refs.fillna(""), hyps, loaded, lang).table().select(_SCORE_COLUMNS.names)
        return scored.to_pandas(types_mapper=pd.ArrowDtype).mask(refs.isna().reset_index(drop=True), axis=0)

    return pandas_udf(score, spark_schema(_SCORE_COLUMNS))  # type: ignore[call-overload]


def register(
    spark: SparkSession, profile: ProfileLike = "standard", lang: str | None = None, prefix: str = "asr"
) -> None:
    """Make `asr_normalize(text)` and `asr_score(ref, hyp)` available to SQL."""
    spark.udf.register(f"{prefix}_normalize", normalize_udf(profile, lang))
    spark.udf.register(f"{prefix}_score", score_udf(profile, lang))
