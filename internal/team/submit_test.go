package team

import (
	"testing"
	"time"
)

func FuzzSchedule(f *testing.F) {
	for _, seed := range []string{"0 3 * * *", "CRON_TZ=Europe/Paris @daily", "TZ=UTC", "0 0 30 2 *", "@every -1h", "TZ= "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, schedule string) {
		before := time.Now().Truncate(time.Second)
		if next, err := nextRun(schedule); err == nil && schedule != "" && next.Before(before) {
			t.Errorf("%q is next due at %v", schedule, next)
		}
	})
}
