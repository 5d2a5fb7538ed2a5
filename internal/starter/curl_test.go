package starter

import "testing"

func FuzzParseCurl(f *testing.F) {
	f.Add(`curl 'http://app.invalid/?q=hi+there' -H "X-Key: $KEY" -u a:b --data-raw $'{"m":[{"text":"it\'s"}]}'`)
	f.Fuzz(func(t *testing.T, command string) {
		e, err := parseCurl(command)
		if err != nil {
			return
		}
		d := newRequest()
		d.walk(e.Body)
		if _, _, err := d.withoutCredentials(e); err == nil && len(d.moved) != len(d.origins) {
			t.Errorf("%d credentials were moved, and %d are named", len(d.moved), len(d.origins))
		}
	})
}
