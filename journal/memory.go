package journal

import "iter"

// Memory is a [Journal] for a run that need not outlive the process.
type Memory []Record

// Append implements [Journal].
func (m *Memory) Append(r Record) error {
	*m = append(*m, r)
	return nil
}

// All yields the records as [Read] does.
func (m *Memory) All() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for _, r := range *m {
			if !yield(r, nil) {
				return
			}
		}
	}
}
