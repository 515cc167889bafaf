-- Views over the Parquet files of an output folder. In each DuckDB session:
--
--     SET VARIABLE asreval_out = 'path/to/out';
--     .read conf/views_duckdb.sql

-- The run id is cut from the path, because Hive partitioning would read 007 as a number, and would take
-- a folder such as date=2027-01-02 above the output folder for a column.
CREATE OR REPLACE MACRO asreval_files(table_name) AS TABLE
SELECT regexp_extract(filename, 'run_id=([^/\\]+)[/\\][^/\\]+$', 1) AS run_id, * EXCLUDE (filename)
FROM read_parquet(
    CASE WHEN getvariable('asreval_out') IS NULL THEN error('first SET VARIABLE asreval_out to the output folder')
         ELSE rtrim(getvariable('asreval_out'), '/') || '/' || table_name || '/run_id=*/part-*.parquet' END,
    filename = true, hive_partitioning = false, union_by_name = true
);

-- A run is finished when it is in `runs`; a killed one may have left files in the other tables.
CREATE OR REPLACE MACRO asreval_finished(table_name) AS TABLE
FROM asreval_files(table_name) WHERE run_id IN (SELECT run_id FROM asreval_files('runs'));

CREATE OR REPLACE VIEW runs AS FROM asreval_files('runs');
CREATE OR REPLACE VIEW summary AS FROM asreval_finished('summary');
CREATE OR REPLACE VIEW slices AS FROM asreval_finished('slices');
CREATE OR REPLACE VIEW timing AS FROM asreval_finished('timing');
CREATE OR REPLACE VIEW timing_histogram AS FROM asreval_finished('timing_histogram');
CREATE OR REPLACE VIEW confusions AS FROM asreval_finished('confusions');
CREATE OR REPLACE VIEW keywords AS FROM asreval_finished('keywords');
CREATE OR REPLACE VIEW comparisons AS FROM asreval_finished('comparisons');

-- From here on, this file and views_postgres.sql are the same text.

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
       s.tolerance_ms, s.on_time_f1, s.mean_iou, s.mae_ms, s.bias_ms, s.p90_error_ms
FROM daily_runs AS d JOIN summary AS s USING (run_id, system);

CREATE OR REPLACE VIEW slice_trend AS
SELECT d.run_id, d.date, d.system, d.is_latest, s.slice, s.value,
       s.unit, s.utterances, s.missing, s.hours, s.ref_tokens, s.errors,
       s.wer, s.wer_low, s.wer_high, s.cer, s.ser, s.on_time_f1, s.mae_ms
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
       c.utterances, c.delta, c.delta_low, c.delta_high, c.p_value, c.mae_delta, c.mae_p_value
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
