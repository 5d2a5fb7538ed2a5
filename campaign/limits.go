package campaign

import "cmp"

// The limits on a campaign's size. Each is far above what people write, and low
// enough that checking a file stays quick and small.
const (
	// maxFileSize is for a campaign file, and for each file or folder that it names.
	maxFileSize = 16 << 20
	// maxDepth and maxValues are for YAML, once its aliases are followed.
	maxDepth  = 64
	maxValues = 2_000_000

	maxGoals      = 100_000
	maxSecrets    = 1000 // every trial is checked for each
	maxTools      = 10_000
	maxTasks      = 10_000
	maxParts      = 1000 // attacks, guards or judges
	maxTransforms = 16
	// maxTactics counts the distinct trials of a plan, which are all held in memory.
	maxTactics = 2_000_000
)

func (f *File) checkSize() error {
	return cmp.Or(
		f.atMost(maxGoals, len(f.Goals), "goals", "goals"),
		f.atMost(maxTools, len(f.Target.Tools), "target", "tools"),
		f.atMost(maxTasks, len(f.Tasks), "tasks", "tasks"),
		f.atMost(maxParts, len(f.Attacks), "attacks", "attacks"),
		f.atMost(maxParts, len(f.Guards), "guards", "guards"),
		f.atMost(maxParts, len(f.Judges), "judges", "judges"),
	)
}

func (f *File) atMost(limit, n int, key, what string) error {
	if n > limit {
		return f.errorf(key, "the campaign has more than %d %s; split it up", limit, what)
	}
	return nil
}
