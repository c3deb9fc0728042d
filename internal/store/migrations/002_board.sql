-- Times are Unix milliseconds on the database's clock. The columns are
-- described where package board reads them.

-- +goose Up
CREATE TABLE cards (
    number   INTEGER PRIMARY KEY,
    rank     BIGINT NOT NULL,
    origin   TEXT NOT NULL,
    text     TEXT NOT NULL,
    class    TEXT NOT NULL,
    col      TEXT NOT NULL,
    state    TEXT NOT NULL,
    spec     TEXT NOT NULL,
    lane     TEXT NOT NULL,
    held     TEXT NOT NULL,
    script   TEXT NOT NULL,
    approved BOOLEAN NOT NULL,
    since    BIGINT NOT NULL,
    source   TEXT NOT NULL,
    base     TEXT NOT NULL,
    planned  BOOLEAN NOT NULL,
    routed   BOOLEAN NOT NULL,
    epoch    BIGINT NOT NULL,
    lease    BIGINT NOT NULL,
    outcome  TEXT NOT NULL,
    note     TEXT NOT NULL,
    stumbles INTEGER NOT NULL,
    outbox   TEXT NOT NULL,
    stamp    TEXT NOT NULL
);
CREATE INDEX cards_in_order ON cards (rank);
CREATE INDEX cards_by_state ON cards (state);

-- One row: the highest number in use, here or in an imported backlog.
CREATE TABLE card_numbers (highest INTEGER NOT NULL);
INSERT INTO card_numbers VALUES (0);

CREATE TABLE sessions (
    name  TEXT PRIMARY KEY,
    token TEXT NOT NULL,
    host  TEXT NOT NULL,
    pid   INTEGER NOT NULL,
    clone TEXT NOT NULL,
    lanes INTEGER NOT NULL,
    lease BIGINT NOT NULL
);
