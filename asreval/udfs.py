"""The normalizer and the scorer as Spark column functions, for ad-hoc work."""

from collections.abc import Callable

import pandas as pd
from pyspark.sql import Column, SparkSession
from pyspark.sql.functions import pandas_udf

from asreval.align.explaining import normalize_texts
from asreval.engines.spark.arrow import spark_schema
from asreval.run.pairs import PAIR_COLUMNS, score_pairs
from asreval.support.arrays import strings
from asreval.text.languages.codes import UNKNOWN, language_tag
from asreval.text.languages.detection import judge_languages, seen_languages
from asreval.text.profiles import Profile, ProfileLike, load_profile

_SCORE_COLUMNS = PAIR_COLUMNS.remove(0).remove(0)  # less the texts that were passed in


def normalize_udf(profile: ProfileLike = "standard", lang: str | None = None) -> Callable[..., Column]:
    """A column function from a text to its tokens, as an array. Null stays null.

    Args:
        profile: A built-in profile's name, the path of a TOML file, or its settings.
        lang: The language of every row. Without it, a row that is neither English nor Chinese fails the job.

    Example:
        >>> texts = spark.createDataFrame([("Er kommt um 8.",)], ["ref"])
        >>> texts.select(normalize_udf(lang="de")("ref")).first()[0]
        ['er', 'kommt', 'um', 'acht']
    """
    loaded = load_profile(profile)

    def normalize(texts: pd.Series) -> pd.Series:
        _require_language_of_each(texts, loaded, lang)
        tokens = normalize_texts(texts.fillna("").tolist(), loaded, lang)
        return pd.Series(tokens, index=texts.index, dtype=object).where(texts.notna(), None)

    return pandas_udf(normalize, "array<string>")  # type: ignore[call-overload]


def score_udf(profile: ProfileLike = "standard", lang: str | None = None) -> Callable[..., Column]:
    """A column function from a reference and a hypothesis to a struct of counts, rates and the alignment.

    A null hypothesis is all deletions, and a null reference gives null fields.

    Args:
        profile: A built-in profile's name, the path of a TOML file, or its settings.
        lang: The language of every row. Without it, a reference that is neither English nor Chinese fails the job.

    Example:
        >>> pairs = spark.createDataFrame([("I have two cats", "i have 2 hats")], ["ref", "hyp"])
        >>> pairs.select(score_udf()("ref", "hyp")).first()[0].wer
        0.25
    """
    loaded = load_profile(profile)

    def score(refs: pd.Series, hyps: pd.Series) -> pd.DataFrame:
        _require_language_of_each(refs, loaded, lang)
        scored = score_pairs(refs.fillna(""), hyps, loaded, lang, check_language=False)
        table = scored.table().select(_SCORE_COLUMNS.names)
        return table.to_pandas(types_mapper=pd.ArrowDtype).mask(refs.isna().reset_index(drop=True), axis=0)

    return pandas_udf(score, spark_schema(_SCORE_COLUMNS))  # type: ignore[call-overload]


def register(
    spark: SparkSession, profile: ProfileLike = "standard", lang: str | None = None, prefix: str = "asr"
) -> None:
    """Make `asr_normalize(text)` and `asr_score(ref, hyp)` available to SQL.

    Args:
        spark: The session that gets the functions.
        profile: As for `score_udf`.
        lang: As for `score_udf`.
        prefix: What the two names begin with, so that each language can have its own.

    Example:
        >>> register(spark, lang="fr", prefix="french")
        >>> spark.sql("SELECT french_score('dix mille euros', '10 000 €').errors").first()[0]
        0
    """
    spark.udf.register(f"{prefix}_normalize", normalize_udf(profile, lang))
    spark.udf.register(f"{prefix}_score", score_udf(profile, lang))


def _require_language_of_each(texts: pd.Series, profile: Profile, lang: str | None) -> None:
    """A column function never sees the whole corpus, so no row can pass as a stray one."""
    if language_tag(lang) == UNKNOWN:
        for code in seen_languages(strings(list(map(str, texts.dropna()))), profile).unique().to_pylist():
            judge_languages({code: 1})
