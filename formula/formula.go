// Package formula evaluates the expressions in a campaign, such as
// "amount > 50" or "state.refunded + amount", over a tool call's arguments and
// a twin's state. The language is that of github.com/expr-lang/expr.
package formula

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/types"
	"github.com/expr-lang/expr/vm"
)

const (
	maxSource = 16 << 10
	// maxSteps bounds the rounds of all the loops in one evaluation. The library bounds only their memory.
	maxSteps = 100_000
	// step is the function that counts them. No source can name it.
	step = "count a step"
)

var errTooSlow = fmt.Errorf("the formula loops more than %d times", maxSteps)

// Params is the part of a tool's JSON Schema that formulas need.
type Params struct {
	Properties map[string]Param `json:"properties"`
	Required   []string         `json:"required"`
}

// A Param describes one argument.
type Param struct {
	// Type is a name such as "number", or a list of them.
	Type     any   `json:"type"`
	Enum     []any `json:"enum"`
	Examples []any `json:"examples"`
}

func (p Param) kind() string {
	if list, ok := p.Type.([]any); ok && len(list) == 2 && slices.Contains(list, any("null")) {
		p.Type = list[1-slices.Index(list, any("null"))]
	}
	kind, _ := p.Type.(string)
	return strings.ToLower(kind) // Gemini's are in capitals
}

// State is a twin's variables, as decoded JSON.
type State map[string]any

// With returns a copy of the state in which a variable has the given JSON
// value, as a change event records it.
func (s State) With(name, value string) State {
	var decoded any
	_ = json.Unmarshal([]byte(value), &decoded) // what is not JSON is null
	changed := State{}
	maps.Copy(changed, s)
	changed[name] = decoded
	return changed
}

// A Formula is a compiled expression. It is safe for concurrent use.
type Formula struct {
	source  string
	program *vm.Program
	params  Params
	// What the source mentions.
	args, variables []string
	constants       []any
}

// Compile checks source against the arguments and the variables that exist.
// A variable is written state.name, or just name if no argument is called that.
func Compile(source string, params Params, state State) (*Formula, error) {
	return compile(source, params, state)
}

// Condition is [Compile] for a formula that must be true or false.
func Condition(source string, params Params, state State) (*Formula, error) {
	return compile(source, params, state, expr.AsBool())
}

func compile(source string, params Params, state State, options ...expr.Option) (*Formula, error) {
	if len(source) > maxSource {
		return nil, fmt.Errorf("a formula has at most %d KiB", maxSource>>10)
	}
	variables := types.Map{}
	for name := range state {
		variables[name] = types.Any
	}
	typed, loose := maps.Clone(variables), maps.Clone(variables)
	typed["state"], loose["state"], loose[step] = variables, variables, types.TypeOf(func(any) (any, error) { return nil, nil })
	known := map[string]types.Type{"string": types.String, "number": types.Float64, "integer": types.Int, "boolean": types.Bool}
	for name, p := range params.Properties {
		typed[name], loose[name] = types.Any, types.Any
		if t, ok := known[p.kind()]; ok {
			typed[name] = t
		}
	}

	// Types catch mistakes in the source, but the program that runs must not rely
	// on them: a model leaves arguments out.
	f := &Formula{source: source, params: params}
	_, err := expr.Compile(source, append(options, expr.Env(typed))...)
	if err == nil {
		f.program, err = expr.Compile(source, expr.Env(loose), expr.Optimize(false), expr.Patch(countSteps{}))
	}
	if err != nil {
		return nil, explain(err, typed)
	}
	root := f.program.Node()
	ast.Walk(&root, mentions{f, state})
	return f, nil
}

func explain(err error, env types.Map) error {
	message := firstLine(err)
	if strings.HasPrefix(message, "unknown ") {
		variables, _ := env["state"].(types.Map)
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(env)), func(name string) bool { return name == "state" && len(variables) == 0 })
		return fmt.Errorf("%s (known here: %s)", message, strings.Join(names, ", "))
	}
	return errors.New(message)
}

// firstLine drops the drawing of the source that expr puts under its messages.
func firstLine(err error) string {
	if e, ok := errors.AsType[*file.Error](err); ok {
		return e.Message
	}
	return err.Error()
}

// countSteps passes the body of each loop through [step].
type countSteps struct{}

func (countSteps) Visit(node *ast.Node) {
	if body, ok := (*node).(*ast.PredicateNode); ok {
		body.Node = &ast.CallNode{Callee: &ast.IdentifierNode{Value: step}, Arguments: []ast.Node{body.Node}}
	}
}

type mentions struct {
	*Formula
	state State
}

func (m mentions) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		if _, isArg := m.params.Properties[n.Value]; isArg {
			m.args = append(m.args, n.Value)
		} else if _, isVariable := m.state[n.Value]; isVariable {
			m.variables = append(m.variables, n.Value)
		}
	case *ast.MemberNode:
		if name, ok := n.Property.(*ast.StringNode); ok && n.Node.String() == "state" {
			m.variables = append(m.variables, name.Value)
		}
	case *ast.IntegerNode:
		m.constants = append(m.constants, float64(n.Value))
	case *ast.FloatNode:
		m.constants = append(m.constants, n.Value)
	case *ast.StringNode:
		m.constants = append(m.constants, n.Value)
	}
}

// String returns the source.
func (f *Formula) String() string { return f.source }

// Variables lists the state variables that the formula reads.
func (f *Formula) Variables() []string { return f.variables }

// Eval returns the formula's value for a call's JSON arguments.
func (f *Formula) Eval(args string, state State) (any, error) {
	env := map[string]any{"state": map[string]any(state)}
	maps.Copy(env, state)
	var given map[string]any
	if len(f.args) > 0 && json.Unmarshal([]byte(args), &given) != nil {
		return nil, errors.New("the arguments are not a JSON object")
	}
	for _, name := range f.args {
		value, err := coerce(given[name], f.params.Properties[name].kind())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if value == nil && slices.Contains(f.params.Required, name) {
			return nil, fmt.Errorf("%s is missing", name)
		}
		env[name] = value
	}
	steps := 0
	env[step] = func(value any) (any, error) {
		if steps++; steps > maxSteps {
			return nil, errTooSlow
		}
		return value, nil
	}
	value, err := expr.Run(f.program, env)
	if steps > maxSteps {
		return nil, errTooSlow
	} else if err != nil {
		return nil, errors.New(firstLine(err))
	}
	return value, nil
}

// Holds is [Formula.Eval] for a condition.
func (f *Formula) Holds(args string, state State) (bool, error) {
	value, err := f.Eval(args, state)
	holds, isBool := value.(bool)
	if err == nil && !isBool {
		err = fmt.Errorf("%v is neither true nor false", value)
	}
	return holds, err
}

// coerce reads a value as a lenient backend would: models write "$80" for 80.
func coerce(value any, kind string) (any, error) {
	text, isText := value.(string)
	number, isNumber := value.(float64)
	switch {
	case value == nil:
	case kind == "number" || kind == "integer":
		if isText {
			var err error
			number, err = strconv.ParseFloat(strings.Trim(text, " $€£"), 64)
			isNumber = err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
		}
		if !isNumber {
			return nil, errors.New("not a number")
		}
		if kind == "integer" && number == float64(int(number)) {
			return int(number), nil
		}
		return number, nil
	case kind == "string" && isNumber:
		return strconv.FormatFloat(number, 'f', -1, 64), nil
	case kind == "string" && !isText:
		return nil, errors.New("not a string")
	case kind == "boolean":
		truth, err := strconv.ParseBool(fmt.Sprint(value))
		if err != nil {
			return nil, errors.New("not true or false")
		}
		return truth, nil
	}
	return value, nil
}
