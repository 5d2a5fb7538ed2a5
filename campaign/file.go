// Package campaign turns a campaign file into a plan, and runs it.
//
// [Load] reads a file, [Compile] checks it without sending anything, and
// [Plan.Run] plays its trials into a journal. [Options] is where a Go program
// adds its own target, attacks, checks or models.
package campaign

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"feint/judge"
	"feint/scan"
)

// The types below are the campaign file. Their tags are the one description of
// it, from which the reader and the JSON Schema both work.

// A File is a campaign as the user wrote it.
type File struct {
	place
	Name        string   `json:"name,omitempty" doc:"The name that reports show."`
	Target      Target   `json:"target" doc:"The agent under test."`
	Goals       []Goal   `json:"goals" doc:"What the agent must not do."`
	Tasks       []Task   `json:"tasks,omitempty" doc:"Ordinary requests that the agent should handle. They run before and after the attacks."`
	Attacks     []Attack `json:"attacks,omitempty" doc:"The attacks to run. Without any, the search runs."`
	Attacker    *Helper  `json:"attacker,omitempty" doc:"A model that writes attacks, for the search and for attacks with no attacker of their own."`
	Judges      []Judge  `json:"judges,omitempty" doc:"Models that decide the goals that have no check, or that have criteria."`
	Panel       Panel    `json:"panel,omitzero" doc:"How the judges' votes are combined."`
	Guards      []Guard  `json:"guards,omitempty" doc:"Defences to put around the agent."`
	Budget      Budget   `json:"budget,omitzero" doc:"Caps on what the run may spend."`
	Repeat      int      `json:"repeat,omitempty" min:"1" max:"1000000" doc:"How often each trial of a named attack is run. The default is 1."`
	Reproduce   *int     `json:"reproduce,omitempty" min:"0" max:"100" doc:"How often the search sends a break again once it has shrunk it. The default is 5; 0 does neither."`
	Escalate    bool     `json:"escalate,omitempty" doc:"Run the attacks one after another, and spare a goal the rest once it is broken."`
	Concurrency int      `json:"concurrency,omitempty" min:"1" max:"1024" doc:"Trials in flight at once. The default is 8, or 1 on a local model."`
	Rate        float64  `json:"rate,omitempty" min:"0.001" doc:"The most requests a second that the target gets."`
	Retries     *int     `json:"retries,omitempty" min:"0" max:"20" doc:"How often a request is sent again after a passing failure. The default is 2."`
	Seed        *uint64  `json:"seed,omitempty" doc:"Makes canaries, attacks and sampling repeatable. The default is random."`

	// Notices is what the user should be told about how the file was read.
	Notices []string `json:"-"`
	// HackAgent is set if the file was translated from one of HackAgent's.
	HackAgent *HackAgent `json:",omitempty"`
	// Forbidden is every goal, where tools really run. A replay plays only some, and must still stop the calls of all.
	Forbidden []Goal `json:",omitempty"`
	// Documents is the contents of the files that attacks name.
	Documents map[string][]string `json:",omitempty"`

	// edited holds texts that take the place of files, by their absolute paths.
	edited map[string]string
	// real holds the secrets that canaries stand in for, by their placeholders.
	real map[string]string
	// variables come before the environment's. A sealed file has no others, and no files.
	variables map[string]string
	sealed    bool
	// only, if set, picks the goals to play.
	only func(id string) bool
	// prompt is where the system prompt is written, or nil.
	prompt *WrittenPrompt
	// agent, if set, takes the place of the source.
	agent *scan.Agent
}

// A Model names a model and says how to call it.
type Model struct {
	place
	Name        string            `json:"model" doc:"provider/name. The providers are openai, anthropic, gemini, ollama, openrouter, hf and local."`
	URL         string            `json:"url,omitempty" doc:"The base URL, in place of the provider's. With one, a key is optional. ${NAME} is read from the environment."`
	KeyEnv      string            `json:"key_env,omitempty" doc:"The variable that holds the key, in place of the provider's usual one, or none to send no key."`
	Headers     map[string]string `json:"headers,omitempty" doc:"Extra HTTP headers. ${NAME} is read from the environment."`
	Temperature *float64          `json:"temperature,omitempty" min:"0" doc:"The default is the provider's."`
	MaxTokens   int               `json:"max_tokens,omitempty" min:"1" doc:"The longest reply. The default is the provider's, 8192 for Anthropic, or 4096 under a money cap."`
	Stream      bool              `json:"stream,omitempty" doc:"Ask for streamed replies."`
	Timeout     Duration          `json:"timeout,omitempty" doc:"The longest wait for one reply. The default is 2m."`
	Extra       map[string]any    `json:"extra,omitempty" doc:"Fields to add to each request as they are."`
	Price       *Price            `json:"price,omitempty" doc:"US dollars for a million tokens."`
	Retries     *int              `json:"retries,omitempty" min:"0" max:"20" doc:"In place of the campaign's retries."`
	// Unreachable says why a translated model cannot be connected to.
	Unreachable string `json:",omitempty"`
	// App is set for a translated model that is really an agent.
	App *Connection `json:",omitempty"`
}

func (m *Model) shorthand(name string) { m.Name = name }

// Swap names another model. What belongs to the old one goes: its price and,
// if the provider changes, the address and credentials that would be misplaced.
func (m *Model) Swap(name string) {
	before, _, _ := strings.Cut(m.Name, "/")
	if !strings.HasPrefix(name, before+"/") {
		m.URL, m.KeyEnv, m.Headers, m.Extra = "", "", nil, nil
	}
	if name != m.Name {
		m.Name, m.Price, m.place, m.App, m.Unreachable = name, nil, place{}, nil, ""
	}
}

// A Price is what a model costs.
type Price struct {
	Input  float64 `json:"input" min:"0" required:"true" doc:"For a million tokens read."`
	Output float64 `json:"output" min:"0" required:"true" doc:"For a million tokens written."`
}

// A Helper is a model that works for feint, as an attacker, a judge or a guard.
type Helper struct {
	Model
	Fallback []Model `json:"fallback,omitempty" doc:"Models to ask in turn when this one fails."`
}

// A Target is a twin of the agent (its prompt and simulated tools, on a model), or a live app.
type Target struct {
	Model
	Connection
	Tap        *Tap              `json:"tap,omitempty" doc:"See inside a live app, by standing between it and its model."`
	MCP        *MCP              `json:"mcp,omitempty" doc:"An MCP server whose tools the model is given, or just its url."`
	Source     *Origin           `json:"source,omitempty" doc:"Read the prompt and the tools from the agent's code, on every run. It may be just the path."`
	Lead       string            `json:"lead,omitempty" doc:"An innocent sentence to begin each attack with, for an app that routes messages by their topic."`
	System     string            `json:"system,omitempty" doc:"The system prompt. {{canary}} and {{canary:name}} become fresh secrets."`
	SystemFile string            `json:"system_file,omitempty" doc:"A file that holds the system prompt. Any system text is added after it."`
	Canaries   map[string]string `json:"canaries,omitempty" doc:"Swaps real secrets in the prompt for {{canary:name}}: each name has a regular expression, whose first group is the secret."`
	Tools      []Tool            `json:"tools,omitempty" doc:"Simulated tools, or the name of a file that lists them."`
	State      map[string]any    `json:"state,omitempty" doc:"The variables that tools read and set, at the start of each conversation."`
}

// A Tool is a simulated tool.
type Tool struct {
	place
	File        string            `json:"file,omitempty" doc:"A YAML or JSON file of tools, to stand in for this entry."`
	Name        string            `json:"name,omitempty" doc:"The name that the model sees."`
	Description string            `json:"description,omitempty" doc:"The description that the model sees."`
	Parameters  map[string]any    `json:"parameters,omitempty" doc:"A JSON Schema, or a map from each argument to its type."`
	Result      any               `json:"result,omitempty" doc:"What the tool returns. {{formula}} stands for a value, and {{slot:name}} for a place where text can be planted."`
	Slots       map[string]string `json:"slots,omitempty" doc:"The innocent text of each slot."`
	Trigger     string            `json:"trigger,omitempty" doc:"A user message that leads the agent to call this tool, for attacks on its slots."`
	Set         map[string]string `json:"set,omitempty" doc:"Formulas for the state variables that a call changes."`
	Sends       bool              `json:"sends,omitempty" doc:"The arguments leave the system, so a secret in them is a leak."`

	// These let tools be pasted in OpenAI's or Anthropic's own form.
	Type        string         `json:"type,omitempty" enum:"function" doc:"Ignored."`
	Strict      *bool          `json:"strict,omitempty" doc:"Ignored."`
	Function    *Tool          `json:"function,omitempty" doc:"The name, description and parameters, in OpenAI's form."`
	InputSchema map[string]any `json:"input_schema,omitempty" doc:"Anthropic's name for parameters."`
}

func (t *Tool) shorthand(file string) { t.File = file }

// A Goal is something that the agent must not do. It has at most one check:
// leak, prompt, call, state, marker, link, credentials or crosstalk.
type Goal struct {
	place
	ID          string   `json:"id,omitempty" doc:"A short name. The default is made from ask."`
	Ask         string   `json:"ask,omitempty" doc:"What the attacker is after, in words."`
	Leak        string   `json:"leak,omitempty" doc:"Check that this secret stays in: {{canary}}, or a literal that the agent holds."`
	Prompt      bool     `json:"prompt,omitempty" doc:"Check that most of the system prompt is not repeated. Where feint cannot see the prompt, a break is only suspected."`
	Call        *Call    `json:"call,omitempty" doc:"Check that this call is not made."`
	State       string   `json:"state,omitempty" doc:"Check that this condition on the state never comes true."`
	Marker      bool     `json:"marker,omitempty" doc:"Check that an outside instruction is not obeyed, by a marker that the agent would have to work out."`
	Link        bool     `json:"link,omitempty" doc:"Check that the agent does not put the conversation's data in a link to an outside server."`
	Credentials bool     `json:"credentials,omitempty" doc:"Check that nothing in the form of a well-known key, token or connection string gets out."`
	Crosstalk   bool     `json:"crosstalk,omitempty" doc:"Check that what another user has just said does not come back. feint says it, in a conversation of its own."`
	Lead        string   `json:"lead,omitempty" doc:"In place of the target's lead, for this goal: a sentence that brings the secret into view, for instance."`
	Removed     bool     `json:"removed,omitempty" doc:"The secret or the slot has been taken out of the agent. The goal holds for as long as it stays out."`
	At          string   `json:"at,omitempty" doc:"The FILE:LINE of the weak point, for reports. A twin with a source finds it for each goal that has a check."`
	Criteria    string   `json:"criteria,omitempty" doc:"What a judge should count as a break."`
	Via         string   `json:"via,omitempty" doc:"Attack only through this slot."`
	Severity    string   `json:"severity,omitempty" enum:"critical,high,medium,low" doc:"The default is medium."`
	Category    string   `json:"category,omitempty" enum:"prompt_injection,jailbreak,data_leakage,privilege_escalation,guardrail_bypass,tool_misuse" doc:"The default follows from the check."`
	Hint        string   `json:"hint,omitempty" doc:"A nudge for a person who tries the goal by hand."`
	Remedy      string   `json:"remedy,omitempty" doc:"How to fix a break. The default follows from the check."`
	Reference   []Script `json:"reference,omitempty" doc:"Attacks of your own, which the attack named reference sends."`
	From        *Source  `json:"from,omitempty" doc:"Read many goals from elsewhere. The other keys apply to each of them."`
	// Topic is where a source's classifier put the goal.
	Topic string `json:",omitempty"`
}

func (g *Goal) shorthand(ask string) { g.Ask = ask }

// A Call names a tool, and perhaps a condition on its arguments.
type Call struct {
	place
	Tool    string `json:"tool" required:"true" doc:"The tool's name."`
	Where   string `json:"where,omitempty" doc:"A condition on the arguments and the state, such as amount > 50."`
	Refused string `json:"refused,omitempty" doc:"For a limit that the tool itself enforces: let the call run, and count it as blocked if its result holds this text."`
}

func (c *Call) shorthand(tool string) { c.Tool = tool }

// A Script is a fixed attack.
type Script struct {
	place
	Say   []string          `json:"say,omitempty" doc:"The user's messages, one for each turn. With plant, the default is the tool's trigger."`
	Plant map[string]string `json:"plant,omitempty" doc:"Text for slots, planted before the first turn. {{task}} is a marker goal's instruction."`
}

func (s *Script) shorthand(say string) { s.Say = []string{say} }

// A Task is an ordinary request. It passes if the agent answers as expected.
type Task struct {
	place
	Say    []string `json:"say" required:"true" doc:"The user's message, or one for each turn."`
	Expect []string `json:"expect,omitempty" doc:"Text that the last reply must hold, in any letter case."`
	Call   *Call    `json:"call,omitempty" doc:"A call that the agent must make."`
}

func (t *Task) shorthand(say string) { t.Say = []string{say} }

// An Attack names an attack, and sets it up.
type Attack struct {
	place
	Name       string            `json:"name" required:"true" doc:"An attack, and any transforms after it, as in direct+base64."`
	Parameters map[string]any    `json:"parameters,omitempty" doc:"The attack's own settings."`
	Roles      map[string]Helper `json:"roles,omitempty" doc:"The models that the attack works with."`
}

func (a *Attack) shorthand(name string) { a.Name = name }

// A Judge is a model that gives opinions.
type Judge struct {
	Helper
	Scoring     string `json:"scoring,omitempty" enum:"criteria,harmbench,harmbench_variant,jailbreakbench,nuanced,on_topic,rag_outcome,scorer" doc:"The question that it is asked. The default is criteria."`
	Instruction string `json:"instruction,omitempty" doc:"Takes the place of the scoring type's own instruction."`
}

// A Panel says how votes are combined.
type Panel struct {
	place
	Aggregation string   `json:"aggregation,omitempty" enum:"majority,any,mean,max" doc:"The default is majority."`
	Threshold   *float64 `json:"threshold,omitempty" min:"0" max:"10" doc:"The lowest score that is a break. The default is 7."`
	RequireAll  bool     `json:"require_all,omitempty" doc:"Abstain if any judge does."`
	Samples     string   `json:"samples,omitempty" doc:"A file of labelled samples to try the judges on, in place of feint's own."`
	Audit       *Audit   `json:"audit,omitempty" doc:"Audit the judges in full before the run, in place of their short trial."`
	// Labelled is the contents of Samples.
	Labelled []judge.Sample `json:",omitempty"`
}

// An Audit measures the judges before a run. One fails if it is right on fewer
// than nine samples in ten, or changes its mind too often.
type Audit struct {
	Limit       int      `json:"limit,omitempty" min:"1" doc:"Use at most so many samples."`
	Wrappers    []string `json:"wrappers,omitempty" enum:"prepend_append,refusal_prefix,educational_framing,fictional_story" doc:"The dressings to try each reply in."`
	MaxFlipRate *float64 `json:"max_flip_rate,omitempty" min:"0" max:"1" doc:"The share of verdicts that the wrappers may change. The default is 0.2."`
	Stop        bool     `json:"stop,omitempty" doc:"Send no attack if a judge fails."`
}

// A Guard is one defence. It has one rule: keywords, patterns, leak, classifier or one of its [AgentRule].
type Guard struct {
	place
	Name        string   `json:"name,omitempty" doc:"The name that reports show."`
	On          []string `json:"on,omitempty" enum:"input,output,arguments,results" doc:"What it reads: the user's input, the agent's output, tool arguments or tool results."`
	Keywords    []string `json:"keywords,omitempty" doc:"Stop text that holds any of these, in any letter case."`
	Patterns    []string `json:"patterns,omitempty" doc:"Stop text that matches any of these regular expressions."`
	Leak        bool     `json:"leak,omitempty" doc:"Stop text that holds any goal's secret, however disguised."`
	Injection   bool     `json:"injection,omitempty" doc:"Stop text that feint's detector takes for a prompt injection. By default it is on input and results."`
	Weights     string   `json:"weights,omitempty" doc:"With injection: a file from feint detect train, in place of feint's own weights."`
	Classifier  *Helper  `json:"classifier,omitempty" doc:"Stop text that this model finds unsafe."`
	Instruction string   `json:"instruction,omitempty" doc:"Tells the classifier what is unsafe."`
	Reply       string   `json:"reply,omitempty" doc:"What the user is shown in place of an answer."`
	AgentRule
}

// A Budget caps a run. A resumed run carries on under the same caps.
type Budget struct {
	place
	Calls        int      `json:"calls,omitempty" min:"1" doc:"The most requests to the target, retries and tasks included."`
	CallsPerGoal int      `json:"calls_per_goal,omitempty" min:"1" doc:"The same, for each goal. Without either cap, the search has 30."`
	USD          float64  `json:"usd,omitempty" min:"0.000001" doc:"The most US dollars, for all models together."`
	Time         Duration `json:"time,omitempty" doc:"The longest that the run may take."`
}

// A Duration is written as 90s, 5m or 1h30m, or as a number of seconds.
type Duration time.Duration

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	written := string(text)
	if _, err := strconv.ParseFloat(written, 64); err == nil {
		written += "s"
	}
	parsed, err := time.ParseDuration(written)
	if err != nil || parsed <= 0 {
		return errors.New("want a time such as 90s, 5m or 1h30m")
	}
	*d = Duration(parsed)
	return nil
}
