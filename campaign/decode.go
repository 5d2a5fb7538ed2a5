package campaign

import (
	"cmp"
	"encoding"
	"fmt"
	"iter"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"feint/internal/kit/table"
)

// A shorthander is a mapping that may be written as one scalar.
type shorthander interface{ shorthand(string) }

// A decoder fills structs from YAML strictly, and notes where each came from.
// The library's own decoder can name neither the nearest key nor the field.
type decoder struct {
	file         string
	values, size int
	layouts      map[reflect.Type]layout
}

// A layout is the keys of a struct, in order, and their fields.
type layout struct {
	names  []string
	fields map[string]reflect.StructField
}

func (d *decoder) layout(t reflect.Type) layout {
	l, known := d.layouts[t]
	if !known {
		l.fields = map[string]reflect.StructField{}
		for name, f := range fieldsOf(t) {
			l.fields[name], l.names = f, append(l.names, name)
		}
		d.layouts[t] = l
	}
	return l
}

// decode fills the value that target points to. Key names it in errors.
func decode(file, key string, n *yaml.Node, target any) error {
	return (&decoder{file: file, layouts: map[reflect.Type]layout{}}).value(key, n, reflect.ValueOf(target).Elem(), "", 0)
}

func (d *decoder) errorf(n *yaml.Node, format string, args ...any) error {
	return place{d.file, n}.errorf("", format, args...)
}

func (d *decoder) value(key string, n *yaml.Node, v reflect.Value, tag reflect.StructTag, depth int) error {
	if d.values++; depth > maxDepth || d.values > maxValues {
		return d.errorf(n, "the file nests more than %d deep, or holds more than %d values", maxDepth, maxValues)
	}
	n = cmp.Or(n.Alias, n)
	if d.size += len(n.Value); d.size > maxFileSize {
		return d.errorf(n, "the file holds more than %d MiB of text once its aliases are followed", maxFileSize>>20)
	}
	if isNull(n) {
		return nil
	}
	if text, ok := reflect.TypeAssert[encoding.TextUnmarshaler](v.Addr()); ok {
		if err := text.UnmarshalText([]byte(n.Value)); err != nil {
			return d.errorf(n, "%s: %v", key, err)
		}
		return nil
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return d.value(key, n, v.Elem(), tag, depth)
	case reflect.Struct:
		return d.structure(key, n, v, depth)
	case reflect.Slice:
		return d.list(key, n, v, tag, depth)
	case reflect.Map:
		return d.mapping(key, n, v, depth)
	case reflect.Interface:
		return d.anything(key, n, v, depth)
	}
	return d.scalar(key, n, v, tag)
}

// isNull is false of a list or a mapping that is only tagged as null, whose contents must still be counted.
func isNull(n *yaml.Node) bool {
	n = cmp.Or(n.Alias, n)
	return n.Kind != yaml.MappingNode && n.Kind != yaml.SequenceNode && n.ShortTag() == "!!null"
}

// itemsOf returns the items of a list, or else the node as the only one.
func itemsOf(n *yaml.Node) []*yaml.Node {
	if n.Kind == yaml.SequenceNode {
		return n.Content
	}
	return []*yaml.Node{n}
}

// list also takes a single item with no list around it, and skips empty items.
func (d *decoder) list(key string, n *yaml.Node, v reflect.Value, tag reflect.StructTag, depth int) error {
	items := itemsOf(n)
	if len(items) > maxGoals && v.Type().Elem().Kind() == reflect.Struct { // before room is made for them
		return d.errorf(n, "%s: want at most %d entries", key, maxGoals)
	}
	v.Set(reflect.MakeSlice(v.Type(), 0, len(items)))
	for _, item := range items {
		element := reflect.New(v.Type().Elem()).Elem()
		if err := d.value(key, item, element, tag, depth+1); err != nil {
			return err
		}
		if !isNull(item) || element.Kind() == reflect.Interface {
			v.Set(reflect.Append(v, element))
		}
	}
	return nil
}

func (d *decoder) mapping(key string, n *yaml.Node, v reflect.Value, depth int) error {
	v.Set(reflect.MakeMap(v.Type()))
	return d.pairs(key, n, depth, func(k, value *yaml.Node) error {
		element := reflect.New(v.Type().Elem()).Elem()
		err := d.value(k.Value, value, element, "", depth+1)
		v.SetMapIndex(reflect.ValueOf(k.Value), element)
		return err
	})
}

// anything reads a value as JSON would hold it.
func (d *decoder) anything(key string, n *yaml.Node, v reflect.Value, depth int) error {
	var shape any = ""
	switch n.ShortTag() {
	case "!!map":
		shape = map[string]any{}
	case "!!seq":
		shape = []any{}
	case "!!bool":
		shape = false
	case "!!int", "!!float":
		if len(n.Value) < 2 || n.Value[0] != '0' || n.Value[1] == '.' { // 007 is an id, not a number
			shape = 0.0
		}
	}
	typed := reflect.New(reflect.TypeOf(shape)).Elem()
	err := d.value(key, n, typed, "", depth)
	if number, ok := reflect.TypeAssert[float64](typed); ok && math.Abs(number) >= 1<<53 && !strings.ContainsAny(n.Value, ".eE") {
		return d.errorf(n, "%s: %.40s has more digits than a number keeps; put quotes around it", key, n.Value)
	}
	v.Set(typed)
	return err
}

func (d *decoder) structure(key string, n *yaml.Node, v reflect.Value, depth int) error {
	if p, ok := reflect.TypeAssert[interface{ locate(place) }](v.Addr()); ok {
		p.locate(place{d.file, n})
	}
	if s, ok := reflect.TypeAssert[shorthander](v.Addr()); ok && n.Kind == yaml.ScalarNode {
		s.shorthand(n.Value)
		return nil
	}
	l, given := d.layout(v.Type()), map[string]bool{}
	err := d.pairs(key, n, depth, func(k, value *yaml.Node) error {
		f, known := l.fields[k.Value]
		if !known {
			return d.errorf(k, "unknown key %q in %s%s", k.Value, key, suggest(k.Value, l.names))
		}
		given[k.Value] = !isNull(value)
		return d.value(k.Value, value, v.FieldByIndex(f.Index), f.Tag, depth+1)
	})
	for _, name := range l.names {
		if err == nil && l.fields[name].Tag.Get("required") != "" && !given[name] {
			err = d.errorf(n, "%s needs %s", key, name)
		}
	}
	return err
}

// pairs visits a mapping's entries, after those that it merges in with <<.
func (d *decoder) pairs(key string, n *yaml.Node, depth int, visit func(k, value *yaml.Node) error) error {
	if n = cmp.Or(n.Alias, n); n.Kind != yaml.MappingNode {
		return d.errorf(n, "%s: want keys and values, not %s", key, describe(n))
	}
	if d.values++; depth > maxDepth || d.values > maxValues {
		return d.errorf(n, "the file merges too many mappings")
	}
	lines := map[string]int{}
	for _, merges := range []bool{true, false} {
		for pair := range slices.Chunk(n.Content, 2) {
			k, value := pair[0], pair[1]
			var err error
			switch first, repeated := lines[k.Value]; {
			case merges != (k.ShortTag() == "!!merge"):
				continue
			case k.Kind != yaml.ScalarNode:
				err = d.errorf(k, "%s: %s", key, quoteBraces)
			case repeated:
				err = d.errorf(k, "%s is given twice; the first is on line %d", k.Value, first)
			case merges:
				for _, merged := range slices.Backward(itemsOf(value)) { // the first of several has the last word
					if err == nil {
						err = d.pairs(key, merged, depth+1, visit)
					}
				}
			default:
				err = visit(k, value)
			}
			if lines[k.Value] = k.Line; err != nil {
				return err
			}
		}
	}
	return nil
}

const quoteBraces = `text that starts with { needs quotes around it, as in "{{canary}}"`

func (d *decoder) scalar(key string, n *yaml.Node, v reflect.Value, tag reflect.StructTag) error {
	if v.Kind() == reflect.String {
		return d.text(key, n, v, tag)
	}
	want := "a whole number"
	number, err := strconv.ParseFloat(strings.ReplaceAll(n.Value, "_", ""), 64)
	ok := err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
	switch {
	case v.Kind() == reflect.Bool:
		i := slices.Index([]string{"false", "true", "no", "yes", "off", "on"}, strings.ToLower(n.Value))
		want, ok = "true or false", i >= 0
		v.SetBool(i%2 == 1)
	case v.CanFloat():
		want = "a number"
		v.SetFloat(number)
	case v.CanUint():
		whole, err := strconv.ParseUint(n.Value, 10, 64)
		ok = err == nil
		v.SetUint(whole)
	default:
		ok = ok && number == math.Trunc(number) && math.Abs(number) <= math.MaxInt32
		v.SetInt(int64(number))
	}
	if !ok {
		return d.errorf(n, "%s: want %s, not %s", key, want, describe(n))
	}
	if least, err := strconv.ParseFloat(tag.Get("min"), 64); err == nil && number < least {
		return d.errorf(n, "%s: want at least %s, not %s", key, tag.Get("min"), n.Value)
	}
	if most, err := strconv.ParseFloat(tag.Get("max"), 64); err == nil && number > most {
		return d.errorf(n, "%s: want at most %s, not %s", key, tag.Get("max"), n.Value)
	}
	return nil
}

// text takes any scalar as it was typed, so a secret such as 012345 keeps its 0.
func (d *decoder) text(key string, n *yaml.Node, v reflect.Value, tag reflect.StructTag) error {
	if n.Kind == yaml.MappingNode && n.Style == yaml.FlowStyle {
		return d.errorf(n, "%s: %s", key, quoteBraces)
	}
	if n.Kind != yaml.ScalarNode {
		return d.errorf(n, "%s: want text, not %s; text that holds a colon needs quotes around it", key, describe(n))
	}
	v.SetString(n.Value)
	if enum, limited := tag.Lookup("enum"); limited {
		choices := strings.Split(enum, ",")
		i := slices.IndexFunc(choices, func(c string) bool { return table.Key(c) == table.Key(n.Value) })
		if i < 0 {
			return d.errorf(n, "%s: want one of %s, not %q", key, strings.Join(choices, ", "), n.Value)
		}
		v.SetString(choices[i])
	}
	return nil
}

func describe(n *yaml.Node) string {
	switch n.Kind {
	case yaml.MappingNode:
		return "a mapping"
	case yaml.SequenceNode:
		return "a list"
	}
	return fmt.Sprintf("%.40q", n.Value)
}

// fieldsOf yields the keys of a struct with their fields, embedded ones included.
func fieldsOf(t reflect.Type) iter.Seq2[string, reflect.StructField] {
	return func(yield func(string, reflect.StructField) bool) {
		for _, f := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			if name != "" && name != "-" && !yield(name, f) {
				return
			}
		}
	}
}
