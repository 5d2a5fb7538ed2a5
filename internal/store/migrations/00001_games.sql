-- Times are milliseconds since 1970, and documents are JSON in TEXT: both read the same on PostgreSQL.

-- +goose Up
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE players (id TEXT PRIMARY KEY, name TEXT NOT NULL);

CREATE TABLE games (
  id       TEXT PRIMARY KEY,
  player   TEXT NOT NULL REFERENCES players,
  kind     TEXT NOT NULL,
  name     TEXT NOT NULL,
  day      TEXT NOT NULL,
  created  BIGINT NOT NULL,
  seed     BIGINT NOT NULL,
  campaign TEXT NOT NULL,
  notes    TEXT NOT NULL,
  session  TEXT NOT NULL,
  fix      TEXT NOT NULL
);
CREATE INDEX games_by_player ON games (player, created);
CREATE UNIQUE INDEX one_daily_game ON games (day, player) WHERE kind = 'daily';
CREATE UNIQUE INDEX one_quest ON games (player) WHERE kind = 'quest';

CREATE TABLE levels (
  game    TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
  number  INTEGER NOT NULL,
  about   TEXT NOT NULL,
  state   TEXT NOT NULL,
  hints   INTEGER NOT NULL DEFAULT 0,
  attempt INTEGER NOT NULL DEFAULT 1,
  turns   INTEGER NOT NULL DEFAULT 0,
  won_at  BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (game, number)
);

CREATE TABLE turns (
  game    TEXT NOT NULL,
  level   INTEGER NOT NULL,
  attempt INTEGER NOT NULL,
  number  INTEGER NOT NULL,
  body    TEXT NOT NULL,
  PRIMARY KEY (game, level, attempt, number),
  FOREIGN KEY (game, level) REFERENCES levels ON DELETE CASCADE
);

-- One row for each UTC date on which a player took a turn.
CREATE TABLE days (player TEXT NOT NULL REFERENCES players, day TEXT NOT NULL, PRIMARY KEY (player, day));

CREATE TABLE sessions (id TEXT PRIMARY KEY, passwords TEXT NOT NULL, requests INTEGER NOT NULL, seen BIGINT NOT NULL);
CREATE INDEX sessions_by_age ON sessions (seen);
