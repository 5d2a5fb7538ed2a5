package campaign

import (
	"maps"
	"reflect"
)

// A Connection is the way to a live app. At most one of its fields is set.
type Connection struct {
	HTTP *HTTP `json:"http,omitempty" doc:"An app with an API of its own, in place of model."`
}

// sections returns the ones that are given, by their keys.
func (c Connection) sections() map[string]section {
	all := map[string]section{"http": c.HTTP}
	maps.DeleteFunc(all, func(_ string, s section) bool { return reflect.ValueOf(s).IsNil() })
	return all
}
