-- A corpus keeps each page as a snapshot, as a crawl does, and its tables' cells are the snapshot's.
-- Pages that were loaded before this revision have no snapshot until they are loaded again.
ALTER TABLE _tabletrail.corpus_page
    ADD snapshot_id bigint,  -- null in a crawled site's index, since that does not own the snapshots
    ADD request_key text,  -- its address, as a crawl would ask for it
    ADD redirect text,  -- where it leads, if it is only another name for a page
    ADD rejected integer NOT NULL DEFAULT 0;  -- how many of its <table> elements hold no data
UPDATE _tabletrail.corpus_page SET request_key = url;
CREATE INDEX ON _tabletrail.corpus_page USING hash (request_key);

ALTER TABLE _tabletrail.corpus_table
    ADD snapshot_id bigint,
    ADD kind text NOT NULL DEFAULT 'table',  -- tabletrail.extract.model.Finder
    ALTER content DROP NOT NULL,  -- null unless it is a dataset's copy, or has no snapshot
    DROP words;

CREATE VIEW _tabletrail.corpus_content AS
SELECT dataset_id, id, page_key, url, page_id, title, language, position, snapshot_id, caption, heading, layout, kind,
    rows, columns, headers, types, coalesce(content, (
        SELECT content FROM _tabletrail.page_table WHERE (snapshot_id, position) = (t.snapshot_id, t.position)
    )) AS content
FROM _tabletrail.corpus_table AS t;

DO $$
DECLARE corpus record;
BEGIN
    FOR corpus IN
        SELECT s.name, d.id FROM _tabletrail.site AS s JOIN _tabletrail.dataset AS d ON d.site_id = s.id AND d.name = ''
        WHERE s.kind = 'corpus' AND to_regclass(format('%I.tables', s.name)) IS NOT NULL
    LOOP
        EXECUTE format($view$
            CREATE OR REPLACE VIEW %I.tables AS
            SELECT id, url, page_id, title, language, position, caption, heading, layout, rows, columns, headers, types,
                content ->> 'row_labels' AS row_labels, content ->> 'before' AS before, content ->> 'after' AS after,
                content -> 'rows' AS cells, kind
            FROM _tabletrail.corpus_content WHERE dataset_id = %s$view$, corpus.name, corpus.id);
    END LOOP;
END $$;

-- The two indexes below are made by the program. It fills them for an older dataset when that is first used.
ALTER TABLE _tabletrail.dataset
    ADD is_indexed boolean NOT NULL DEFAULT false,
    ADD joinable_run bigint;  -- for a crawled site, the run whose relations are in column_values
ALTER TABLE _tabletrail.dataset ALTER is_indexed SET DEFAULT true;

-- What a table is found by. It has several rows only if its terms are more than the megabyte that a tsvector holds.
CREATE TABLE _tabletrail.table_terms (
    dataset_id integer NOT NULL,
    table_id text COLLATE "C" NOT NULL,
    rows integer NOT NULL,
    columns integer NOT NULL,
    stemmer text NOT NULL,  -- the language of one of PostgreSQL's Snowball dictionaries, or empty
    terms tsvector NOT NULL,  -- see tabletrail.corpus.terms
    FOREIGN KEY (dataset_id, table_id) REFERENCES _tabletrail.corpus_table ON DELETE CASCADE
) WITH (toast_tuple_target = 8160);
ALTER TABLE _tabletrail.table_terms ALTER terms SET STORAGE EXTERNAL;
CREATE INDEX ON _tabletrail.table_terms (table_id, dataset_id);
CREATE INDEX ON _tabletrail.table_terms (stemmer, dataset_id);
CREATE INDEX table_terms_index ON _tabletrail.table_terms USING gin (terms);

-- The distinct values of a column, by which tables that join are found. It is of a corpus's table, or of a relation.
CREATE TABLE _tabletrail.column_values (
    dataset_id integer NOT NULL REFERENCES _tabletrail.dataset ON DELETE CASCADE,
    table_id text COLLATE "C",
    relation text,
    name text NOT NULL,
    hashes integer[] NOT NULL,
    FOREIGN KEY (dataset_id, table_id) REFERENCES _tabletrail.corpus_table ON DELETE CASCADE
) WITH (toast_tuple_target = 8160);
ALTER TABLE _tabletrail.column_values ALTER hashes SET STORAGE EXTERNAL;
CREATE INDEX ON _tabletrail.column_values (dataset_id, table_id);
CREATE INDEX column_values_index ON _tabletrail.column_values USING gin (hashes);

-- A load's report names its source. Earlier ones have it in `job`, as "API_URL [CATEGORY] CHUNK" or "archives HASH CHUNK".
UPDATE _tabletrail.run SET report = report || jsonb_build_object('source', jsonb_build_object(
    'api_url', split_part(report ->> 'job', ' ', 1),
    'category', coalesce(substring(report ->> 'job' FROM '^\S+ (?!titles [0-9a-f]+ \S+$)(.+) \S+$'), ''),
    'has_titles', report ->> 'job' ~ '^\S+ titles [0-9a-f]+ \S+$'
)) WHERE report ->> 'job' LIKE 'http%';
