-- Times and durations are in nanoseconds. What an agent or a provider wrote is BLOB, as it need not be text.

-- +goose Up
CREATE TABLE runs (
    id      TEXT PRIMARY KEY,
    created BIGINT NOT NULL,
    plan    BLOB NOT NULL, -- JSON
    halt    BLOB
);

CREATE TABLE tasks (
    run     TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    ordinal INTEGER NOT NULL,
    suite   TEXT NOT NULL,
    task    BLOB NOT NULL, -- JSON
    PRIMARY KEY (run, ordinal)
);

CREATE TABLE trials (
    id      TEXT NOT NULL,
    run     TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    suite   TEXT NOT NULL,
    task    TEXT NOT NULL,
    agent   TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    started BIGINT NOT NULL,
    tries   INTEGER NOT NULL,

    outcome    TEXT NOT NULL,
    score      DOUBLE PRECISION NOT NULL,
    stop       TEXT NOT NULL,
    fault      TEXT NOT NULL,
    reason     BLOB,
    flagged    BOOLEAN NOT NULL,
    steps      INTEGER NOT NULL,
    elapsed    BIGINT NOT NULL,
    waited     BIGINT NOT NULL,
    unenforced TEXT NOT NULL, -- names, with spaces between
    unseen     INTEGER NOT NULL,
    diagnosis  BLOB NOT NULL, -- JSON

    calls            INTEGER NOT NULL,
    fresh            BIGINT NOT NULL,
    cache_read       BIGINT NOT NULL,
    cache_write      BIGINT NOT NULL,
    cache_write_long BIGINT NOT NULL,
    output           BIGINT NOT NULL,
    reasoning        BIGINT NOT NULL,
    usd              DOUBLE PRECISION NOT NULL,
    unmetered        INTEGER NOT NULL,
    unpriced         INTEGER NOT NULL,

    -- The large columns are last, so that reading the others does not load them.
    detail BLOB NOT NULL, -- JSON
    answer BLOB,

    -- Ids are short, so two runs of a very large store may share one.
    PRIMARY KEY (id, run)
);

CREATE INDEX trials_by_run ON trials (run, outcome, unseen);

-- Reading a whole run by this index visits each page once, in order.
CREATE INDEX trials_as_recorded ON trials (run);

CREATE TABLE ledger (
    run   TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    agent TEXT NOT NULL,
    try   TEXT NOT NULL,

    calls            INTEGER NOT NULL,
    fresh            BIGINT NOT NULL,
    cache_read       BIGINT NOT NULL,
    cache_write      BIGINT NOT NULL,
    cache_write_long BIGINT NOT NULL,
    output           BIGINT NOT NULL,
    reasoning        BIGINT NOT NULL,
    usd              DOUBLE PRECISION NOT NULL,
    unmetered        INTEGER NOT NULL,
    unpriced         INTEGER NOT NULL,

    PRIMARY KEY (run, agent, try)
) WITHOUT ROWID;
