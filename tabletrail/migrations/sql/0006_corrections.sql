-- What users have said of a site, never with credentials. The latest revision counts.
CREATE TABLE _tabletrail.correction (
    site_id integer NOT NULL REFERENCES _tabletrail.site ON DELETE CASCADE,
    revision integer NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    version integer NOT NULL,  -- of the site file format, which both documents follow
    kept jsonb NOT NULL,  -- from options, and from changes made in the web page or in Python
    site_file jsonb NOT NULL,  -- as it was last read; it outranks what is kept
    PRIMARY KEY (site_id, revision)
);

-- A site's settings held both together. Those that an option can give outlast the site file; a page limit does not.
INSERT INTO _tabletrail.correction (site_id, revision, version, kept, site_file)
SELECT id, 1, 1,
    (SELECT coalesce(jsonb_object_agg(key, value), '{}') FROM jsonb_each(settings) WHERE key = ANY(options)),
    CASE WHEN site_file IS NULL THEN '{}' ELSE settings - options - 'name' - 'request' END
FROM _tabletrail.site, (VALUES (ARRAY['start', 'depth', 'delay', 'locale', 'render'])) AS known (options)
WHERE kind = 'crawl';

-- Data that one pass found missing, and that stays published until a later pass finds the same.
CREATE TABLE _tabletrail.held_removal (
    site_id integer NOT NULL REFERENCES _tabletrail.site ON DELETE CASCADE,
    relation text NOT NULL,  -- by the name that tabletrail gave it
    missing text[] NOT NULL,  -- the pages that a list has lost, or the row and the columns that have lost their values
    pass integer NOT NULL,
    seen_at timestamptz NOT NULL
);
CREATE INDEX ON _tabletrail.held_removal (site_id);
