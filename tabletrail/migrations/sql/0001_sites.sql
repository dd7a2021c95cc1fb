-- A site is one PostgreSQL schema of relations, and the pages behind it.
CREATE TABLE _tabletrail.site (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    settings jsonb NOT NULL,  -- tabletrail.settings.Settings, without its credentials
    site_file text,
    plan jsonb,  -- tabletrail.schema.plan.Plan, as last published
    created_at timestamptz NOT NULL DEFAULT now()
);

-- One call of crawl or build.
CREATE TABLE _tabletrail.run (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    site_id integer NOT NULL REFERENCES _tabletrail.site ON DELETE CASCADE,
    status text NOT NULL DEFAULT 'running'
        CHECK (status IN ('running', 'complete', 'incomplete', 'failed', 'interrupted')),
    started_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz,
    published_at timestamptz,  -- the moment from which its changes are valid
    report jsonb
);
CREATE INDEX ON _tabletrail.run (site_id, id);
