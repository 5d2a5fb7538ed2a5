package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"time"
)

// A Role says what a user may do.
type Role string

// The roles.
const (
	Admin  Role = "admin"
	Member Role = "member"
	Player Role = "player"
)

// A User is a person with an account.
type User struct {
	ID, Team, TeamName string
	Role               Role
	// Login is an e-mail address in lower case. A player's is made from their event and name.
	Login, Name string
	// Password is a hash, and Subject what an OIDC provider knows them as. Either may be empty.
	Password, Subject string
	// Squad is a player's.
	Squad    string
	Disabled bool
}

const userColumns = `SELECT u.id, u.team, t.name, role, login, u.name, password, subject, squad, disabled FROM users u JOIN teams t ON t.id = u.team `

func (u *User) fields() []any {
	return []any{&u.ID, &u.Team, &u.TeamName, &u.Role, &u.Login, &u.Name, &u.Password, &u.Subject, &u.Squad, &u.Disabled}
}

// Team returns the id of the team with a name, and creates it if need be.
func (s *Store) Team(ctx context.Context, name string) (id string, err error) {
	err = s.write(ctx, do(`INSERT INTO teams VALUES ($1, $2) ON CONFLICT DO NOTHING`, NewID(), name), get([]any{&id}, `SELECT id FROM teams WHERE name = $1`, name))
	return id, err
}

// AddUser stores a new user, and gives them their id.
func (s *Store) AddUser(ctx context.Context, u *User) error { return s.write(ctx, addUser(u)) }

func addUser(u *User) statement {
	u.ID = NewID()
	return must(ErrTaken, `INSERT INTO users VALUES ($1, $2, $3, $4, $5, $6, '', $7, 0) ON CONFLICT DO NOTHING`, u.ID, u.Team, u.Role, u.Login, u.Name, u.Password, u.Squad)
}

// User returns the user with an id or a login.
func (s *Store) User(ctx context.Context, idOrLogin string) (*User, error) {
	return first(list(ctx, s, (*User).fields, userColumns+`WHERE u.id = $1 OR login = $1`, idOrLogin))
}

// Staff lists the admins and the members.
func (s *Store) Staff(ctx context.Context) ([]User, error) {
	return list(ctx, s, (*User).fields, userColumns+`WHERE role <> 'player' ORDER BY t.name, login`)
}

// HasAccounts reports whether the database has ever been used with accounts.
func (s *Store) HasAccounts(ctx context.Context) (bool, error) {
	some, err := list(ctx, s, only[string], `SELECT id FROM teams LIMIT 1`)
	return len(some) > 0, err
}

// SetAccess stores a user's team and role, and whether they are disabled.
func (s *Store) SetAccess(ctx context.Context, u *User) error {
	return s.write(ctx, do(`UPDATE users SET team = $2, role = $3, disabled = $4 WHERE id = $1`, u.ID, u.Team, u.Role, flag(u.Disabled)))
}

// SetPassword stores a user's login and password, and ends their sessions. With a link, it uses that up, or fails with [ErrNotFound].
func (s *Store) SetPassword(ctx context.Context, u *User, link string) error {
	var statements []statement
	if link != "" {
		statements = append(statements, must(ErrNotFound, `DELETE FROM tokens WHERE hash = $1`, hashOf(link)))
	}
	return s.write(ctx, append(statements,
		must(ErrTaken, `UPDATE users SET login = $2, name = $3, password = $4 WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM users WHERE login = $2 AND id <> $1)`, u.ID, u.Login, u.Name, u.Password),
		do(`DELETE FROM tokens WHERE owner = $1 AND kind <> 'api'`, u.ID))...)
}

// Bind ties a user to an OIDC subject. It fails with [ErrNotFound] if they are tied to another.
func (s *Store) Bind(ctx context.Context, user, subject string) error {
	return s.write(ctx, must(ErrNotFound, `UPDATE users SET subject = $2 WHERE id = $1 AND subject IN ('', $2)`, user, subject))
}

// A Purpose is what a token is for.
type Purpose string

// The purposes.
const (
	SignedIn Purpose = "session"
	API      Purpose = "api"
	Link     Purpose = "link" // sets a password, once
)

// A Token describes one. The token itself is not stored.
type Token struct {
	Hash, Name       string
	Created, Expires time.Time
}

func hashOf(token string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(token))) }

// NewToken returns a token that stands for a user for some time.
func (s *Store) NewToken(ctx context.Context, user string, purpose Purpose, name string, life time.Duration) (string, error) {
	token, now := "feint_"+rand.Text(), time.Now()
	return token, s.write(ctx, do(`INSERT INTO tokens VALUES ($1, $2, $3, $4, $5, $6)`, hashOf(token), user, purpose, name, now.UnixMilli(), now.Add(life).UnixMilli()))
}

// Bearer returns whose a token is, unless it has expired or they are disabled.
func (s *Store) Bearer(ctx context.Context, token string, purpose Purpose) (*User, error) {
	return first(list(ctx, s, (*User).fields, userColumns+`JOIN tokens k ON k.owner = u.id WHERE hash = $1 AND kind = $2 AND expires > $3 AND disabled = 0`,
		hashOf(token), purpose, time.Now().UnixMilli()))
}

// APITokens lists a user's.
func (s *Store) APITokens(ctx context.Context, user string) ([]Token, error) {
	return list(ctx, s, func(t *Token) []any { return []any{&t.Hash, &t.Name, instant{&t.Created}, instant{&t.Expires}} },
		`SELECT hash, name, created, expires FROM tokens WHERE owner = $1 AND kind = 'api' ORDER BY created`, user)
}

// Revoke deletes one of a user's tokens, given it or its hash.
func (s *Store) Revoke(ctx context.Context, user, token string) error {
	return s.write(ctx, must(ErrNotFound, `DELETE FROM tokens WHERE owner = $1 AND hash IN ($2, $3)`, user, token, hashOf(token)))
}
