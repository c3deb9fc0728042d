-- +goose Up
CREATE TABLE events (
    seq       BIGINT PRIMARY KEY,
    at        BIGINT NOT NULL, -- Unix microseconds
    kind      TEXT NOT NULL,
    spec      TEXT NOT NULL,
    milestone TEXT NOT NULL,
    card      TEXT NOT NULL,
    body      TEXT NOT NULL -- JSON
);
CREATE INDEX events_of_spec ON events (spec, seq);
CREATE INDEX events_of_card ON events (card, seq);
