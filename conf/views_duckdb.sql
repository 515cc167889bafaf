-- Made by views_duckdb.py; do not edit. Views over the Parquet files of an output folder. In each session:
--
--     SET VARIABLE asreval_out = 'path/to/out';
--     .read conf/views_duckdb.sql

-- The run id is cut from the path, because Hive partitioning would read 007 as a number, and would take
-- a folder such as date=2027-01-02 above the output folder for a column. With no files, the only column is `empty`.
CREATE OR REPLACE MACRO asreval_files(table_name) AS TABLE
SELECT regexp_extract(filename, 'run_id=([^/\\]+)[/\\][^/\\]+$', 1) AS run_id, * EXCLUDE (filename, empty)
FROM (SELECT '' AS filename, NULL AS empty WHERE false UNION ALL BY NAME FROM read_parquet(
    CASE WHEN getvariable('asreval_out') IS NULL THEN error('first SET VARIABLE asreval_out to the output folder')
         ELSE rtrim(getvariable('asreval_out'), '/') || '/' || table_name || '/run_id=*/part-*.parquet' END,
    filename = true, hive_partitioning = false, union_by_name = true, allow_empty = (table_name != 'runs')
));

-- A run is finished when it is in `runs`; a killed one may have left files in the other tables.
CREATE OR REPLACE MACRO asreval_finished(table_name) AS TABLE
FROM asreval_files(table_name) WHERE run_id IN (SELECT run_id FROM asreval_files('runs'));

-- Each view names its columns, since the folder may lack a table, or hold only runs from before a column existed.

CREATE OR REPLACE VIEW runs AS SELECT unnest(NULL::STRUCT(
    run_id text, "time" timestamp with time zone, "date" date, "profile" text, "signature" text, "engine" text,
    "version" text, "cluster_by" text, "inputs" text, "settings" text, "labels" text, "fingerprints" text, "notes" text,
    "schema_version" bigint, "rows_read" bigint, "rows_scored" bigint, "rows_rejected" bigint, "seconds" double
    precision
)) WHERE false UNION ALL BY NAME FROM asreval_finished('runs');

CREATE OR REPLACE VIEW summary AS SELECT unnest(NULL::STRUCT(
    run_id text, "system" text, "date" date, "utterances" bigint, "missing" bigint, "unmatched" bigint, "rejected"
    bigint, "hours" double precision, "ref_tokens" bigint, "hyp_tokens" bigint, "hits" bigint, "substitutions" bigint,
    "deletions" bigint, "insertions" bigint, "errors" bigint, "ref_chars" bigint, "char_errors" bigint,
    "wrong_utterances" bigint, "wer" double precision, "cer" double precision, "ser" double precision, "wer_low" double
    precision, "wer_high" double precision, "match_precision" double precision, "match_recall" double precision,
    "match_f1" double precision, "hallucinations" bigint, "loops" bigint, "long_deletions" bigint, "unit" text,
    "han_tokens" bigint, "han_errors" bigint, "han_substitutions" bigint, "homophones" bigint, "han_error_rate" double
    precision, "non_han_error_rate" double precision, "homophone_share" double precision, "tolerance_ms" bigint,
    "timed_ref_tokens" bigint, "timed_hyp_tokens" bigint, "timed_hits" bigint, "bad_times" bigint, "on_time" bigint,
    "start_edges" bigint, "end_edges" bigint, "on_time_precision" double precision, "on_time_recall" double precision,
    "on_time_f1" double precision, "mean_iou" double precision, "timed_share" double precision, "mae_ms" double
    precision, "rmse_ms" double precision, "bias_ms" double precision, "start_mae_ms" double precision, "start_rmse_ms"
    double precision, "start_bias_ms" double precision, "end_mae_ms" double precision, "end_rmse_ms" double precision,
    "end_bias_ms" double precision, "median_error_ms" double precision, "p90_error_ms" double precision, "p99_error_ms"
    double precision, "cp_errors" bigint, "tcp_errors" bigint, "speaker_errors" bigint, "cpwer" double precision,
    "cpwer_low" double precision, "cpwer_high" double precision, "tcpwer" double precision, "tcpwer_low" double
    precision, "tcpwer_high" double precision, "speaker_error_rate" double precision, "speaker_error_rate_low" double
    precision, "speaker_error_rate_high" double precision, "clusters" bigint, "same_utterances" boolean
)) WHERE false UNION ALL BY NAME FROM asreval_finished('summary');

CREATE OR REPLACE VIEW slices AS SELECT unnest(NULL::STRUCT(
    run_id text, "system" text, "slice" text, "value" text, "date" date, "utterances" bigint, "missing" bigint,
    "unmatched" bigint, "rejected" bigint, "hours" double precision, "ref_tokens" bigint, "hyp_tokens" bigint, "hits"
    bigint, "substitutions" bigint, "deletions" bigint, "insertions" bigint, "errors" bigint, "ref_chars" bigint,
    "char_errors" bigint, "wrong_utterances" bigint, "wer" double precision, "cer" double precision, "ser" double
    precision, "wer_low" double precision, "wer_high" double precision, "match_precision" double precision,
    "match_recall" double precision, "match_f1" double precision, "hallucinations" bigint, "loops" bigint,
    "long_deletions" bigint, "unit" text, "han_tokens" bigint, "han_errors" bigint, "han_substitutions" bigint,
    "homophones" bigint, "han_error_rate" double precision, "non_han_error_rate" double precision, "homophone_share"
    double precision, "tolerance_ms" bigint, "timed_ref_tokens" bigint, "timed_hyp_tokens" bigint, "timed_hits" bigint,
    "bad_times" bigint, "on_time" bigint, "start_edges" bigint, "end_edges" bigint, "on_time_precision" double
    precision, "on_time_recall" double precision, "on_time_f1" double precision, "mean_iou" double precision,
    "timed_share" double precision, "mae_ms" double precision, "rmse_ms" double precision, "bias_ms" double precision,
    "start_mae_ms" double precision, "start_rmse_ms" double precision, "start_bias_ms" double precision, "end_mae_ms"
    double precision, "end_rmse_ms" double precision, "end_bias_ms" double precision, "median_error_ms" double
    precision, "p90_error_ms" double precision, "p99_error_ms" double precision, "cp_errors" bigint, "tcp_errors"
    bigint, "speaker_errors" bigint, "cpwer" double precision, "cpwer_low" double precision, "cpwer_high" double
    precision, "tcpwer" double precision, "tcpwer_low" double precision, "tcpwer_high" double precision,
    "speaker_error_rate" double precision, "speaker_error_rate_low" double precision, "speaker_error_rate_high" double
    precision, "clusters" bigint
)) WHERE false UNION ALL BY NAME FROM asreval_finished('slices');

CREATE OR REPLACE VIEW timing AS SELECT unnest(NULL::STRUCT(
    run_id text, "system" text, "slice" text, "value" text, "tolerance_ms" bigint, "on_time" bigint, "ref_tokens"
    bigint, "hyp_tokens" bigint, "precision" double precision, "recall" double precision, "f1" double precision
)) WHERE false UNION ALL BY NAME FROM asreval_finished('timing');

CREATE OR REPLACE VIEW timing_histogram AS SELECT unnest(NULL::STRUCT(
    run_id text, "system" text, "error_ms" bigint, "count" bigint
)) WHERE false UNION ALL BY NAME FROM asreval_finished('timing_histogram');

CREATE OR REPLACE VIEW confusions AS SELECT unnest(NULL::STRUCT(
    run_id text, "system" text, "op" text, "ref_token" text, "hyp_token" text, "count" bigint
)) WHERE false UNION ALL BY NAME FROM asreval_finished('confusions');

CREATE OR REPLACE VIEW keywords AS SELECT unnest(NULL::STRUCT(
    run_id text, "system" text, "keyword" text, "ref_count" bigint, "hyp_count" bigint, "hits" bigint, "sound_hits"
    bigint, "precision" double precision, "recall" double precision, "f1" double precision, "sound_recall" double
    precision
)) WHERE false UNION ALL BY NAME FROM asreval_finished('keywords');

CREATE OR REPLACE VIEW entities AS SELECT unnest(NULL::STRUCT(
    run_id text, "system" text, "label" text, "entities" bigint, "exact" bigint, "ref_tokens" bigint, "errors" bigint,
    "wer" double precision, "wer_low" double precision, "wer_high" double precision, "accuracy" double precision
)) WHERE false UNION ALL BY NAME FROM asreval_finished('entities');

CREATE OR REPLACE VIEW entity_slices AS SELECT unnest(NULL::STRUCT(
    run_id text, "system" text, "slice" text, "value" text, "label" text, "entities" bigint, "exact" bigint,
    "ref_tokens" bigint, "errors" bigint, "wer" double precision, "wer_low" double precision, "wer_high" double
    precision, "accuracy" double precision
)) WHERE false UNION ALL BY NAME FROM asreval_finished('entity_slices');

CREATE OR REPLACE VIEW formatting AS SELECT unnest(NULL::STRUCT(
    run_id text, "system" text, "kind" text, "ref_count" bigint, "hyp_count" bigint, "hits" bigint, "precision" double
    precision, "recall" double precision, "f1" double precision, "f1_low" double precision, "f1_high" double precision
)) WHERE false UNION ALL BY NAME FROM asreval_finished('formatting');

CREATE OR REPLACE VIEW formatting_slices AS SELECT unnest(NULL::STRUCT(
    run_id text, "system" text, "slice" text, "value" text, "kind" text, "ref_count" bigint, "hyp_count" bigint, "hits"
    bigint, "precision" double precision, "recall" double precision, "f1" double precision, "f1_low" double precision,
    "f1_high" double precision
)) WHERE false UNION ALL BY NAME FROM asreval_finished('formatting_slices');

CREATE OR REPLACE VIEW comparisons AS SELECT unnest(NULL::STRUCT(
    run_id text, "system" text, "baseline" text, "slice" text, "value" text, "utterances" bigint, "ref_tokens" bigint,
    "clusters" bigint, "left_out" bigint, "delta" double precision, "delta_low" double precision, "delta_high" double
    precision, "p_value" double precision, "mae_delta" double precision, "mae_delta_low" double precision,
    "mae_delta_high" double precision, "mae_p_value" double precision, "untimed_delta" double precision,
    "untimed_p_value" double precision, "errors" bigint, "baseline_errors" bigint, "wer" double precision,
    "baseline_wer" double precision, "cpwer_delta" double precision, "cpwer_delta_low" double precision,
    "cpwer_delta_high" double precision, "cpwer_p_value" double precision, "tcpwer_delta" double precision,
    "tcpwer_delta_low" double precision, "tcpwer_delta_high" double precision, "tcpwer_p_value" double precision,
    "speaker_delta" double precision, "speaker_delta_low" double precision, "speaker_delta_high" double precision,
    "speaker_p_value" double precision
)) WHERE false UNION ALL BY NAME FROM asreval_finished('comparisons');

CREATE OR REPLACE VIEW measure_comparisons AS SELECT unnest(NULL::STRUCT(
    run_id text, "system" text, "baseline" text, "measure" text, "label" text, "slice" text, "value" text, "delta"
    double precision, "delta_low" double precision, "delta_high" double precision, "p_value" double precision
)) WHERE false UNION ALL BY NAME FROM asreval_finished('measure_comparisons');

CREATE OR REPLACE VIEW verdicts AS SELECT unnest(NULL::STRUCT(
    run_id text, "time" timestamp with time zone, "passed" boolean, "accepted" boolean, "baseline_run" text,
    "baseline_system" text, "max_regression" double precision, "max_timing_regression" double precision, "max_drift"
    double precision, "gate_by" text, "failures" text
)) WHERE false UNION ALL BY NAME FROM asreval_finished('verdicts');

-- Which run speaks for a system on a date: the one that finished last, so a rerun replaces the first attempt.
-- The latest figures are those of the greatest date, so a backfill does not displace them.
CREATE OR REPLACE VIEW daily_runs AS
SELECT run_id, date, system, time, profile, signature, labels, date = max(date) OVER () AS is_latest
FROM (
    SELECT r.run_id, r.date, s.system, r.time, r.profile, r.signature, r.labels,
           row_number() OVER (PARTITION BY r.date, s.system ORDER BY r.time DESC, r.run_id DESC) AS recency
    FROM runs AS r JOIN summary AS s USING (run_id)
) AS attempts
WHERE recency = 1;

CREATE OR REPLACE VIEW trend AS
SELECT d.run_id, d.date, d.system, d.is_latest, d.profile, d.signature, d.labels,
       s.unit, s.utterances, s.missing, s.rejected, s.hours,
       s.ref_tokens, s.errors, s.substitutions, s.deletions, s.insertions,
       s.wer, s.wer_low, s.wer_high, s.cer, s.ser,
       s.tolerance_ms, s.on_time_f1, s.mean_iou, s.mae_ms, s.bias_ms, s.p90_error_ms,
       s.cpwer, s.cpwer_low, s.cpwer_high, s.tcpwer, s.tcpwer_low, s.tcpwer_high,
       s.speaker_error_rate, s.speaker_error_rate_low, s.speaker_error_rate_high
FROM daily_runs AS d JOIN summary AS s USING (run_id, system);

CREATE OR REPLACE VIEW slice_trend AS
SELECT d.run_id, d.date, d.system, d.is_latest, s.slice, s.value,
       s.unit, s.utterances, s.missing, s.hours, s.ref_tokens, s.errors,
       s.wer, s.wer_low, s.wer_high, s.cer, s.ser, s.on_time_f1, s.mae_ms,
       s.cpwer, s.tcpwer, s.speaker_error_rate
FROM daily_runs AS d JOIN slices AS s USING (run_id, system);

CREATE OR REPLACE VIEW timing_trend AS
SELECT d.run_id, d.date, d.system, d.is_latest, t.slice, t.value,
       t.tolerance_ms, t.on_time, t.ref_tokens, t.hyp_tokens, t.precision, t.recall, t.f1
FROM daily_runs AS d JOIN timing AS t USING (run_id, system);

CREATE OR REPLACE VIEW latest_summary AS SELECT * FROM trend WHERE is_latest;

CREATE OR REPLACE VIEW latest_slices AS SELECT * FROM slice_trend WHERE is_latest;

CREATE OR REPLACE VIEW latest_timing AS SELECT * FROM timing_trend WHERE is_latest;

CREATE OR REPLACE VIEW latest_comparisons AS
SELECT d.run_id, d.date, d.system, c.baseline, c.slice, c.value,
       c.utterances, c.delta, c.delta_low, c.delta_high, c.p_value, c.mae_delta, c.mae_p_value,
       c.wer, c.baseline_wer, c.cpwer_delta, c.cpwer_p_value, c.tcpwer_delta, c.tcpwer_p_value,
       c.speaker_delta, c.speaker_p_value
FROM daily_runs AS d JOIN comparisons AS c USING (run_id, system)
WHERE d.is_latest;

CREATE OR REPLACE VIEW top_confusions AS
SELECT * FROM (
    SELECT d.run_id, d.date, d.system, c.op, c.ref_token, c.hyp_token, c.count,
           rank() OVER (PARTITION BY d.system ORDER BY c.count DESC) AS rank
    FROM daily_runs AS d JOIN confusions AS c USING (run_id, system)
    WHERE d.is_latest
) AS ranked
WHERE rank <= 100;

-- In these two, as in the comparisons, the whole corpus is the slice 'all'.
CREATE OR REPLACE VIEW entity_trend AS
SELECT d.run_id, d.date, d.system, d.is_latest, e.slice, e.value,
       e.label, e.entities, e.exact, e.ref_tokens, e.errors, e.wer, e.wer_low, e.wer_high, e.accuracy
FROM daily_runs AS d JOIN (
    SELECT run_id, system, 'all' AS slice, 'all' AS value,
           label, entities, exact, ref_tokens, errors, wer, wer_low, wer_high, accuracy FROM entities
    UNION ALL
    SELECT run_id, system, slice, value,
           label, entities, exact, ref_tokens, errors, wer, wer_low, wer_high, accuracy FROM entity_slices
) AS e USING (run_id, system);

CREATE OR REPLACE VIEW formatting_trend AS
SELECT d.run_id, d.date, d.system, d.is_latest, f.slice, f.value,
       f.kind, f.ref_count, f.hyp_count, f.hits, f.precision, f.recall, f.f1, f.f1_low, f.f1_high
FROM daily_runs AS d JOIN (
    SELECT run_id, system, 'all' AS slice, 'all' AS value,
           kind, ref_count, hyp_count, hits, "precision", recall, f1, f1_low, f1_high FROM formatting
    UNION ALL
    SELECT run_id, system, slice, value,
           kind, ref_count, hyp_count, hits, "precision", recall, f1, f1_low, f1_high FROM formatting_slices
) AS f USING (run_id, system);

CREATE OR REPLACE VIEW latest_entities AS SELECT * FROM entity_trend WHERE is_latest;

CREATE OR REPLACE VIEW latest_formatting AS SELECT * FROM formatting_trend WHERE is_latest;

CREATE OR REPLACE VIEW latest_measure_comparisons AS
SELECT d.run_id, d.date, d.system, c.baseline, c.measure, c.label, c.slice, c.value,
       c.delta, c.delta_low, c.delta_high, c.p_value
FROM daily_runs AS d JOIN measure_comparisons AS c USING (run_id, system)
WHERE d.is_latest;

-- Every run's, so that a failure stays in sight after its rerun.
CREATE OR REPLACE VIEW verdict_history AS
SELECT r.run_id, r.date, v.time,
       CASE WHEN v.accepted THEN 'accepted' WHEN v.passed THEN 'passed' ELSE 'failed' END AS verdict,
       coalesce(v.baseline_run, v.baseline_system) AS baseline,
       v.max_regression, v.max_timing_regression, v.max_drift, nullif(v.failures, '[]') AS failures
FROM runs AS r JOIN verdicts AS v USING (run_id);
