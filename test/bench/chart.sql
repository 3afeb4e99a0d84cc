-- Draws the chart in docs/kinds.md from filters of a million keys:
--     test/with-cluster psql -XAtq -f test/bench/chart.sql >docs/bits-per-key.svg
\set ON_ERROR_STOP on

CREATE TEMP TABLE keys AS SELECT generate_series(1, 1000000) AS key;

-- `nudge` moves a label off its neighbour.
CREATE TEMP TABLE series (name, colour, dashes, nudge) AS VALUES
    ('counting', '#cc79a7', 'none', 0), ('blocked', '#0072b2', 'none', -3),
    ('classic', '#e69f00', 'none', 3), ('cuckoo', '#009e73', 'none', 0),
    ('static', '#d55e00', 'none', -1), ('limit', '#444444', '5 4', 2);

-- The error rate is 10^-digits.  No filter can take less than log2(1 / rate) bits.
CREATE TEMP TABLE points AS
SELECT name, digits, CASE name WHEN 'limit' THEN digits * log(2, 10)::float8 ELSE
    (SELECT (bloom_info(bloom_agg(key, 10 ^ -digits, NULL, name))).bytes * 8 / 1e6::float8 FROM keys) END AS bits
FROM series, (SELECT quarter / 4::float8 AS digits FROM generate_series(4, 36) quarter) d;

CREATE TEMP TABLE panels (title, x0, width, most, step, has_counting) AS VALUES
    ('The four smaller kinds', 50, 440, 50, 10, false), ('With the counting kind', 610, 200, 200, 40, true);

CREATE FUNCTION pg_temp.x(p panels, digits float8) RETURNS numeric
RETURN round((p.x0 + (digits - 1) / 8 * p.width)::numeric, 1);
CREATE FUNCTION pg_temp.y(p panels, bits float8) RETURNS numeric
RETURN round((400 - bits / p.most * 340)::numeric, 1);

\echo '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 890 460" font-family="sans-serif" font-size="13" fill="#222">'
\echo '<title>Measured bits per key against the error rate that was asked for</title>'
\echo '<rect width="890" height="460" fill="white"/>'
\echo '<text x="20" y="24" font-size="16" font-weight="bold">Bits per key, measured on a million keys</text>'

SELECT format('<text x="%s" y="48">%s</text><text x="%s" y="444" text-anchor="middle">error rate</text>',
    x0, title, x0 + width / 2) FROM panels;

SELECT format('<path d="M%s %sh%s" stroke="#ddd"/><text x="%s" y="%s" text-anchor="end">%s</text>',
    x0, pg_temp.y(p, bits), width, x0 - 8, pg_temp.y(p, bits) + 4, bits)
FROM panels p, generate_series(0, most, step) bits;

SELECT format('<path d="M%1$s 60V405" stroke="#ddd"/><text x="%1$s" y="421" text-anchor="middle">%2$s</text>',
    pg_temp.x(p, digits), coalesce(('{10%,1%,0.1%}'::text[])[digits], '1e-' || digits))
FROM panels p, generate_series(1, 9, CASE WHEN has_counting THEN 2 ELSE 1 END) digits;

SELECT format('<polyline fill="none" stroke="%s" stroke-width="2" stroke-dasharray="%s" points="%s"/>',
    colour, dashes, string_agg(pg_temp.x(p, digits) || ',' || pg_temp.y(p, bits), ' ' ORDER BY digits))
FROM panels p, series JOIN points USING (name)
WHERE has_counting OR name <> 'counting'
GROUP BY x0, name, colour, dashes ORDER BY x0, name;

SELECT format('<text x="%s" y="%s" fill="%s" font-weight="bold">%s</text>',
    x0 + width + 8, pg_temp.y(p, bits) + 4 + nudge, colour, name)
FROM panels p, series JOIN points USING (name)
WHERE digits = 9 AND has_counting = (name = 'counting') ORDER BY name;

\echo '</svg>'
