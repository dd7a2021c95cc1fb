-- What was asked of the service, and what came of it. Procrastinate's own tables hold the queue.
CREATE TABLE _tabletrail.job (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind text NOT NULL,
    site text,  -- by name, since a site's first crawl is asked for before the site exists
    parent_id bigint REFERENCES _tabletrail.job ON DELETE CASCADE,
    request json NOT NULL,
    queue text NOT NULL,
    lock text,  -- jobs that share one never run at the same time
    ticket bigint,  -- the one Procrastinate job that may run it
    turn integer NOT NULL DEFAULT 0,  -- how often a worker has taken it up; only the latest may write
    failures integer NOT NULL DEFAULT 0,
    state text NOT NULL DEFAULT 'queued'
        CHECK (state IN ('queued', 'running', 'paused', 'done', 'failed', 'cancelled')),
    wish text CHECK (wish IN ('paused', 'cancelled')),  -- the state in which a running job should stop
    worker text NOT NULL DEFAULT '',
    progress json,
    result json,
    error text NOT NULL DEFAULT '',
    created_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz
);
CREATE INDEX ON _tabletrail.job (parent_id);
CREATE INDEX ON _tabletrail.job (finished_at);
CREATE UNIQUE INDEX job_one_at_a_time ON _tabletrail.job (site) WHERE queue = 'runs' AND finished_at IS NULL;

CREATE TABLE _tabletrail.schedule (
    site_id integer PRIMARY KEY REFERENCES _tabletrail.site ON DELETE CASCADE,
    every text NOT NULL,
    cron text NOT NULL,
    time_zone text NOT NULL,
    webhook text NOT NULL,
    next_at timestamptz NOT NULL,
    CHECK ((every = '') <> (cron = ''))
);

-- The login of the SQL console. Roles belong to a whole server, so its name is random.
CREATE TABLE _tabletrail.console (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    role text NOT NULL,
    password text NOT NULL
);

CREATE TABLE _tabletrail.tagger (
    name text PRIMARY KEY,
    model bytea NOT NULL,  -- a tagger's file, which carries its own version
    learnt_at timestamptz NOT NULL DEFAULT now()
);
