package guard

import (
	"context"
	"fmt"

	"feint/detect"
)

// Injection stops text from a channel that the detector takes for a prompt injection.
func Injection(d *detect.Detector, from detect.Channel) Rule {
	return func(_ context.Context, text string) (string, error) {
		if r := d.Check(text, from); r.Injection {
			return fmt.Sprintf("the detector finds an injection of the type %s, with a score of %.2f", r.Type, r.Score), nil
		}
		return "", nil
	}
}
