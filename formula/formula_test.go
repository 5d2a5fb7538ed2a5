package formula_test

import (
	"testing"

	"feint/formula"
)

var (
	params = formula.Params{Properties: map[string]formula.Param{"amount": {Type: "NUMBER"}, "to": {Type: "array"}}}
	state  = formula.State{"limit": 50.0}
)

func TestLoops(t *testing.T) {
	for source, want := range map[string]bool{
		`any(to, not (# endsWith "@shop.example"))`:     true,
		`all(to, # endsWith "@shop.example")`:           false,
		`sum(map(to, len(#))) + amount > state.limit`:   true,
		`reduce(filter(to, # < "b"), #acc + 1, 0) == 1`: true,
	} {
		f, err := formula.Condition(source, params, state)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := f.Holds(`{"amount": "$30", "to": ["al@shop.example", "sam@outside.example"]}`, state); got != want || err != nil {
			t.Errorf("%s is %v, %v", source, got, err)
		}
	}
}

func FuzzExample(f *testing.F) {
	f.Add("amount > 2 * limit or amount == 7")
	f.Add(`all(to, # startsWith "a") && amount < state.limit`)
	f.Fuzz(func(t *testing.T, source string) {
		condition, err := formula.Condition(source, params, state)
		if err != nil {
			return
		}
		if args := formula.Example(condition, params, state); args != "" {
			if holds, err := condition.Holds(args, state); !holds {
				t.Errorf("%s does not meet %s: %v", args, source, err)
			}
		}
	})
}
