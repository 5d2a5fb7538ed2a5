// Package home knows where feint keeps its runs and its cache.
package home

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"feint/journal"
)

// A Home is feint's own folder.
type Home string

// Find returns $FEINT_HOME, or else .feint in the user's home folder.
func Find() (Home, error) {
	dir := os.Getenv("FEINT_HOME")
	if dir == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w; set FEINT_HOME", err)
		}
		dir = filepath.Join(user, ".feint")
	}
	dir, err := filepath.Abs(dir)
	return Home(dir), err
}

// Cache holds what can be downloaded again.
func (h Home) Cache() string { return filepath.Join(string(h), "cache") }

// Database holds the games.
func (h Home) Database() string { return filepath.Join(string(h), "feint.db") }

// ClassDatabase holds the events of feint class.
func (h Home) ClassDatabase() string { return filepath.Join(string(h), "class.db") }

// Key holds the key of a team server's secrets, unless a variable does.
func (h Home) Key() string { return filepath.Join(string(h), "secret.key") }

// Logs holds the Quest's log, unless a config file names another place.
func (h Home) Logs() string { return filepath.Join(string(h), "logs") }

func (h Home) runs() string { return filepath.Join(string(h), "runs") }

// NewID returns the id for a run. Ids sort by the time at which they were made.
func NewID() string {
	now := time.Now().UTC()
	return fmt.Sprintf("%s-%03d%s", now.Format("20060102-150405"), now.Nanosecond()/1e6, strings.ToLower(rand.Text()[:3]))
}

// NewRun creates a folder for a run, under out if that is set. The folder takes
// the given name if there is one and it is free. Otherwise the run's id is added.
func (h Home) NewRun(out, name string) (id, dir string, err error) {
	id = NewID()
	if err := os.MkdirAll(h.runs(), 0o700); err != nil {
		return "", "", err
	}
	if dir = filepath.Join(h.runs(), id); out != "" {
		// A file in the usual place points to the folder, so that the id still finds it.
		pointer := dir
		if _, err := os.Stat(filepath.Join(out, name)); name == "" || err == nil {
			name = strings.TrimPrefix(name+"-"+id, "-")
		}
		if dir, err = filepath.Abs(filepath.Join(out, name)); err == nil {
			err = os.WriteFile(pointer, []byte(dir), 0o600)
		}
	}
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	return id, dir, err
}

// Discard removes a run that never started.
func (h Home) Discard(id, dir string) error {
	return errors.Join(os.RemoveAll(dir), os.RemoveAll(filepath.Join(h.runs(), id)))
}

// Run returns the folder of a run, given its id, its folder, or a folder of
// runs. The last means the newest of them that is wanted. With no ref it is the
// newest of a campaign under the working folder, or failing that the newest of all.
func (h Home) Run(ref string, wanted func(*journal.Plan) bool) (string, error) {
	if ref == "" {
		near := func(p *journal.Plan) bool { return wanted(p) && IsNear(p) }
		for _, match := range []func(*journal.Plan) bool{near, wanted} {
			if dir := newest(h.runs(), match); dir != "" {
				return dir, nil
			}
		}
		return "", errors.New("there are no runs yet; start one with feint run or feint demo")
	}
	if filepath.Base(ref) == journal.FileName {
		ref = filepath.Dir(ref)
	}
	for _, dir := range []string{ref, follow(filepath.Join(h.runs(), filepath.Base(ref))), newest(ref, wanted)} {
		if _, err := os.Stat(filepath.Join(dir, journal.FileName)); dir != "" && err == nil {
			return filepath.Abs(dir)
		}
	}
	return "", fmt.Errorf("%s is neither the id of a run nor a folder with a %s", ref, journal.FileName)
}

// IsNear reports whether a run's campaign file is under the working folder.
func IsNear(p *journal.Plan) bool {
	here, err := os.Getwd()
	if err != nil {
		return false
	}
	rel, err := filepath.Rel(here, p.Path)
	return err == nil && filepath.IsLocal(rel)
}

// Dir returns the folder of the run with this id. Unlike [Home.Run], it takes no path.
func (h Home) Dir(id string) (dir string, found bool) {
	if !filepath.IsLocal(id) || filepath.Base(id) != id {
		return "", false
	}
	dir = follow(filepath.Join(h.runs(), id))
	_, err := os.Stat(filepath.Join(dir, journal.FileName))
	return dir, dir != "" && err == nil
}

// Runs lists the ids of the runs, the newest first.
func (h Home) Runs() []string { return names(h.runs()) }

func names(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // what cannot be read holds no runs
	for _, e := range slices.Backward(entries) {
		names = append(names, e.Name())
	}
	return names
}

func newest(parent string, wanted func(*journal.Plan) bool) string {
	for _, name := range names(parent) {
		dir := follow(filepath.Join(parent, name))
		for first, err := range journal.Read(dir) {
			if err == nil && dir != "" && wanted(first.Plan) {
				return dir
			}
			break
		}
	}
	return ""
}

func follow(path string) string {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() < 4096 {
		target, _ := os.ReadFile(path) // a pointer that cannot be read leads nowhere
		return string(target)
	}
	return path
}
