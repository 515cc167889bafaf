-- Views over the tables that `asreval publish` loads. Run this after the first publish; it is safe to repeat.
--
--     psql "$ASREVAL_DATABASE_URL" -1 -v ON_ERROR_STOP=1 -f conf/views_postgres.sql
--
-- The views go into the connection's default schema, which must be the one that holds the tables.
-- From here on, this file and views_duckdb.sql are the same text.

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
