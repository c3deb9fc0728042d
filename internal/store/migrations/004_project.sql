-- +goose Up
-- At most one row: the project that a shared database belongs to. See store.Owner.
CREATE TABLE project (
    name   TEXT NOT NULL,
    clone  TEXT NOT NULL,
    root   TEXT NOT NULL,
    remote TEXT NOT NULL
);
