package store

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"database/sql/driver"
	"encoding/base64"
	"encoding/json"
	"errors"
)

// ErrWrongKey means that the database's secrets were encrypted with another key.
var ErrWrongKey = errors.New("the database's secrets were encrypted with another key")

// Unlock sets the key of the encrypted columns, which must be long and random. The first key that a database is given is its key.
func (s *Store) Unlock(ctx context.Context, key string) error {
	sum := sha256.Sum256([]byte(key))
	block, _ := aes.NewCipher(sum[:]) // the size is right
	var err error
	if s.vault, err = cipher.NewGCMWithRandomNonce(block); err != nil {
		return err
	}
	var check string
	return s.write(ctx,
		do(`INSERT INTO settings VALUES ('key check', $1) ON CONFLICT DO NOTHING`, s.sealed("feint")),
		get([]any{s.sealed(&check)}, `SELECT value FROM settings WHERE name = 'key check'`))
}

// A sealed is a [document] that is encrypted. An empty column leaves its value as it is.
type sealed struct {
	vault cipher.AEAD
	v     any
}

func (s *Store) sealed(v any) sealed { return sealed{s.vault, v} }

func (c sealed) Value() (driver.Value, error) {
	data, err := json.Marshal(c.v)
	return base64.StdEncoding.EncodeToString(c.vault.Seal(nil, nil, data, nil)), err
}

func (c sealed) Scan(column any) error {
	text, _ := column.(string)
	if text == "" {
		return nil
	}
	data, _ := base64.StdEncoding.DecodeString(text) // what is damaged fails to open
	data, err := c.vault.Open(data[:0], nil, data, nil)
	if err != nil {
		return ErrWrongKey
	}
	return json.Unmarshal(data, c.v)
}
