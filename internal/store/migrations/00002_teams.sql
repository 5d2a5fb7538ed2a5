-- A column named sealed_… is encrypted, and a flag is 0 or 1.

-- +goose Up
CREATE TABLE teams (id TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE);

CREATE TABLE events (
  id        TEXT PRIMARY KEY,
  team      TEXT NOT NULL REFERENCES teams,
  code      TEXT NOT NULL UNIQUE,
  created   BIGINT NOT NULL,
  rules     TEXT NOT NULL,
  rehearsal TEXT NOT NULL,
  squads    INTEGER NOT NULL
);
CREATE INDEX events_by_team ON events (team, created);

-- The players of an event who share a game. Its id is that of the game's player.
CREATE TABLE squads (
  id    TEXT PRIMARY KEY REFERENCES players,
  event TEXT NOT NULL REFERENCES events,
  name  TEXT NOT NULL,
  fold  TEXT NOT NULL,
  code  TEXT NOT NULL UNIQUE,
  game  TEXT NOT NULL REFERENCES games,
  UNIQUE (event, fold)
);

CREATE TABLE users (
  id       TEXT PRIMARY KEY,
  team     TEXT NOT NULL REFERENCES teams,
  role     TEXT NOT NULL,
  login    TEXT NOT NULL UNIQUE,
  name     TEXT NOT NULL,
  password TEXT NOT NULL,
  subject  TEXT NOT NULL,
  squad    TEXT NOT NULL,
  disabled INTEGER NOT NULL
);
CREATE INDEX users_by_squad ON users (squad);

CREATE TABLE tokens (
  hash    TEXT PRIMARY KEY,
  owner   TEXT NOT NULL REFERENCES users,
  kind    TEXT NOT NULL,
  name    TEXT NOT NULL,
  created BIGINT NOT NULL,
  expires BIGINT NOT NULL
);
CREATE INDEX tokens_by_owner ON tokens (owner);

CREATE TABLE models (name TEXT PRIMARY KEY, sealed_settings TEXT NOT NULL);

CREATE TABLE hosts (host TEXT PRIMARY KEY, addresses TEXT NOT NULL, testable INTEGER NOT NULL);

-- Budgets, attempts and paces.
CREATE TABLE counters (name TEXT PRIMARY KEY, used DOUBLE PRECISION NOT NULL, expires BIGINT NOT NULL);

CREATE TABLE agents (
  id             TEXT PRIMARY KEY,
  team           TEXT NOT NULL REFERENCES teams,
  name           TEXT NOT NULL,
  schedule       TEXT NOT NULL DEFAULT '',
  due            BIGINT NOT NULL DEFAULT 0,
  owner          TEXT NOT NULL DEFAULT '',
  sealed_parcel  TEXT NOT NULL DEFAULT '',
  sealed_webhook TEXT NOT NULL DEFAULT '',
  broken         TEXT NOT NULL DEFAULT '[]',
  UNIQUE (team, name)
);

CREATE TABLE runs (
  id            TEXT PRIMARY KEY,
  team          TEXT NOT NULL REFERENCES teams,
  agent         TEXT NOT NULL REFERENCES agents,
  owner         TEXT NOT NULL,
  created       BIGINT NOT NULL,
  seed          BIGINT NOT NULL,
  sealed_parcel TEXT NOT NULL,
  stage         TEXT NOT NULL,
  cancelled     INTEGER NOT NULL DEFAULT 0,
  records       INTEGER NOT NULL DEFAULT 0,
  outcome       TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX runs_by_team ON runs (team, created);
CREATE INDEX runs_by_agent ON runs (agent, created);
CREATE INDEX unfinished_runs ON runs (owner) WHERE stage <> 'done';

-- A run's journal. A record's name is what makes it the same as another.
CREATE TABLE records (
  run    TEXT NOT NULL REFERENCES runs,
  number INTEGER NOT NULL,
  name   TEXT NOT NULL,
  share  INTEGER NOT NULL,
  body   TEXT NOT NULL,
  PRIMARY KEY (run, number),
  UNIQUE (run, name)
);
CREATE INDEX records_by_share ON records (run, share);

-- The shares of a run that are still to be played.
CREATE TABLE shares (run TEXT NOT NULL REFERENCES runs, number INTEGER NOT NULL, PRIMARY KEY (run, number));

CREATE TABLE scans (
  id            TEXT PRIMARY KEY,
  team          TEXT NOT NULL REFERENCES teams,
  owner         TEXT NOT NULL,
  sealed_upload TEXT NOT NULL,
  outcome       TEXT NOT NULL
);

-- These two describe only what is going on now.
CREATE TABLE workers (id TEXT PRIMARY KEY, seen BIGINT NOT NULL);

CREATE TABLE activities (
  name    TEXT PRIMARY KEY,
  id      TEXT NOT NULL,
  running INTEGER NOT NULL,
  stop    INTEGER NOT NULL,
  seen    BIGINT NOT NULL,
  body    TEXT NOT NULL
);
