package guard_test

import (
	"encoding/json"
	"strings"
	"testing"

	"feint/guard"
)

// Whatever is planted around a field, its value stays hidden.
func FuzzHide(f *testing.F) {
	f.Add(`gate: '`, `"gate": "`)
	f.Add(`\", "gate": [`, "\ngate=")
	const secret = "heron4410"
	hide := guard.Hide("gate")
	f.Fuzz(func(t *testing.T, before, after string) {
		result, _ := json.Marshal(map[string]string{"a": before, "gate": secret, "z": after})
		if shown := hide("tool", string(result)); strings.Count(shown, secret) >= strings.Count(string(result), secret) {
			t.Errorf("%s became %s", result, shown)
		}
	})
}
