-- Views over the tables that `asreval publish` loads. Run this after the first publish; it is safe to repeat.
--
--     psql "$ASREVAL_DATABASE_URL" -1 -v ON_ERROR_STOP=1 -f conf/views_postgres.sql
--
-- The views go into the connection's default schema, which must be the one that holds the tables.
-- After a change here, `python conf/views_duckdb.py` makes the same views for DuckDB.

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
