-- A corpus is a site whose tables are kept one by one, and are not planned into relations.
ALTER TABLE _tabletrail.site ADD kind text NOT NULL DEFAULT 'crawl' CHECK (kind IN ('crawl', 'corpus'));

-- A searchable set of tables: all of a site's, under the name '', or what filters made of those.
CREATE TABLE _tabletrail.dataset (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    site_id integer NOT NULL REFERENCES _tabletrail.site ON DELETE CASCADE,
    name text NOT NULL,
    filters jsonb NOT NULL DEFAULT '{}',  -- tabletrail.corpus.filters.Filters
    created_at timestamptz NOT NULL DEFAULT now(),
    indexed_run bigint,  -- for a crawled site, the latest run whose pages it holds
    UNIQUE (site_id, name)
);

CREATE TABLE _tabletrail.corpus_page (
    dataset_id integer NOT NULL REFERENCES _tabletrail.dataset ON DELETE CASCADE,
    key bigint NOT NULL,  -- a hash of its page id or URL
    source text NOT NULL,  -- the wiki or crawl whose whole list had it, if any
    listed_at timestamptz NOT NULL,  -- the start of the last load in which that source listed it
    version text NOT NULL,  -- as the source tells it; empty if the last reading failed
    captured_at timestamptz,  -- of several captures of a page, the latest is kept
    present boolean NOT NULL,  -- false if it was never read, or did not exist at the date asked for
    url text NOT NULL,
    page_id bigint,
    title text NOT NULL,
    problem text NOT NULL,
    PRIMARY KEY (dataset_id, key)
);

CREATE TABLE _tabletrail.corpus_table (
    dataset_id integer NOT NULL REFERENCES _tabletrail.dataset ON DELETE CASCADE,
    id text COLLATE "C" NOT NULL,
    page_key bigint NOT NULL,
    url text NOT NULL,
    page_id bigint,
    title text NOT NULL,
    language text NOT NULL,
    position integer NOT NULL,  -- among the page's data tables, from 0
    caption text NOT NULL,
    heading text NOT NULL,
    layout text NOT NULL,
    rows integer NOT NULL,
    columns integer NOT NULL,
    headers text[] NOT NULL,
    types text[] NOT NULL,
    sparse_columns integer NOT NULL,
    characters jsonb NOT NULL,  -- how many, by script
    marks bigint[] NOT NULL,  -- hashes by which a later reading of the page recognises it
    words text COLLATE "C" NOT NULL,  -- separated by spaces; see tabletrail.corpus.words
    content json NOT NULL,  -- tabletrail.extract.model.Table
    PRIMARY KEY (dataset_id, id)
);
CREATE INDEX ON _tabletrail.corpus_table (dataset_id, page_key);
CREATE INDEX ON _tabletrail.corpus_table (dataset_id, rows, columns, id);
-- The dataset is a word too, so that a search needs this index alone.
CREATE INDEX corpus_words ON _tabletrail.corpus_table
    USING gin ((string_to_array(words, ' ') || ('@' || dataset_id::text)));

DO $$ BEGIN
    ALTER TABLE _tabletrail.corpus_table ALTER words SET COMPRESSION lz4, ALTER content SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN  -- A server built without it uses its own, slower method.
END $$;
