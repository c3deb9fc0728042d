-- What a card waits for, the issue that it came from, and its pull request.

-- +goose Up
ALTER TABLE cards ADD COLUMN needs TEXT NOT NULL DEFAULT '';
CREATE INDEX cards_with_needs ON cards (rank) WHERE needs <> '';
ALTER TABLE cards ADD COLUMN issue TEXT NOT NULL DEFAULT '';
ALTER TABLE cards ADD COLUMN untrusted BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE cards ADD COLUMN pull_request TEXT NOT NULL DEFAULT '';
ALTER TABLE cards ADD COLUMN revision TEXT NOT NULL DEFAULT '';
ALTER TABLE cards ADD COLUMN revisions INTEGER NOT NULL DEFAULT 0;
ALTER TABLE cards ADD COLUMN delivered TEXT NOT NULL DEFAULT '';
