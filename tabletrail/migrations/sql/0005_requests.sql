-- `page.url` and `snapshot.url` hold a request's key, which for a plain GET is its URL.

ALTER TABLE _tabletrail.frontier
    ADD paused boolean NOT NULL DEFAULT false,  -- whether the last run left the pass open on purpose
    ADD fresh_from bigint NOT NULL DEFAULT 0,  -- pages of this pass that an earlier run read must be read again
    ADD followed text[] NOT NULL DEFAULT '{}',  -- the classes of links that have led to data
    ADD verdicts jsonb NOT NULL DEFAULT '{}',  -- how each template's tables are read, where its pages disagreed
    ADD ignored_parameters text[] NOT NULL DEFAULT '{}';  -- the query parameters found to carry no meaning

-- Sites that are already stored keep their pages: all the links in their records, and any search from the start page.
UPDATE _tabletrail.frontier AS f SET followed = CASE
    WHEN EXISTS (
        SELECT FROM _tabletrail.page AS p JOIN _tabletrail.snapshot AS s ON s.id = p.snapshot_id
        WHERE p.site_id = f.site_id AND p.searched AND p.state <> 'unlinked' AND s.headers::text = '[]'
    ) THEN '{*,search}'::text[]
    ELSE '{*}'::text[]
END;

ALTER TABLE _tabletrail.page
    ADD run_id bigint NOT NULL DEFAULT 0,  -- the last run that asked the site for it
    ADD read_at timestamptz,  -- when the site last answered for it
    ADD body_at timestamptz,  -- when the site last sent its body, and not a bare 304
    ADD version bigint;  -- of the row or sitemap entry that linked to it then

ALTER TABLE _tabletrail.snapshot
    DROP rows_digest,  -- the outline has it
    ADD reply_headers json NOT NULL DEFAULT '{}',  -- the few that affect how the body is read, such as Link
    ADD lines json NOT NULL DEFAULT '[]';  -- its text outside its record sets: tabletrail.extract.model.Line

CREATE TABLE _tabletrail.stylesheet (
    site_id integer NOT NULL REFERENCES _tabletrail.site ON DELETE CASCADE,
    url text NOT NULL,
    rules text NOT NULL  -- only those that hide or show text
);
CREATE UNIQUE INDEX ON _tabletrail.stylesheet (site_id, md5(url));

ALTER TABLE _tabletrail.schedule ADD max_age text NOT NULL DEFAULT '';
