-- A row that joins several key/value tables records them all, and `_cells` shows them. The next build fills the column.
DO $$
DECLARE site text;
BEGIN
    FOR site IN SELECT name FROM _tabletrail.site WHERE to_regclass(format('%I._origins', name)) IS NOT NULL LOOP
        EXECUTE format('ALTER TABLE %I._origins ADD IF NOT EXISTS beside integer[]', site);
        EXECUTE format($view$
        CREATE OR REPLACE VIEW %1$I._cells AS
            SELECT o.relation, o._id, s.url, s.created_at AS read_at, (t.content ->> 'index')::integer AS table_index,
                coalesce(j.headers, t.content -> 'headers') AS headers,
                coalesce(j.cells, t.content -> 'rows' -> o.row) AS cells,
                t.content -> 'totals' AS totals, t.content -> 'notes' AS notes
            FROM %1$I._origins o
            JOIN _tabletrail.snapshot s ON s.id = o.snapshot_id
            JOIN _tabletrail.page_table t ON (t.snapshot_id, t.position) = (o.snapshot_id, o.position)
            LEFT JOIN LATERAL (
                SELECT json_agg(h.header ORDER BY b.position, h.n) AS headers,
                    json_agg(b.content -> 'rows' -> 0 -> (h.n::integer - 1) ORDER BY b.position, h.n) AS cells
                FROM _tabletrail.page_table b, json_array_elements(b.content -> 'headers') WITH ORDINALITY h (header, n)
                WHERE o.beside IS NOT NULL AND b.snapshot_id = o.snapshot_id AND b.position = ANY(o.position || o.beside)
            ) j ON true$view$, site);
    END LOOP;
END $$;
