package starter

import "testing"

func FuzzParseCurl(f *testing.F) {
	f.Add(`curl 'http://app.invalid/?q=hi+there' -H "X-Key: $KEY" -u a:b --data-raw $'{"m":[{"text":"it\'s"}]}'`)
	f.Fuzz(func(t *testing.T, command string) {
		e, err := parseCurl(command)
		if err != nil {
			return
		}
		d := &draft{moved: map[string]string{}, origins: map[string]string{}}
		if _, err := d.generalize(e); err == nil && len(d.moved) != len(d.origins) {
			t.Errorf("%d credentials were moved, and %d are named", len(d.moved), len(d.origins))
		}
	})
}
