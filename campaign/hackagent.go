package campaign

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"

	"go.yaml.in/yaml/v4"
)

// The types here are HackAgent 0.16's campaign file, which is translated into a [File].

type haFile struct {
	place
	Version  int `json:"version" required:"true" min:"1" max:"1"`
	Campaign struct {
		Name        string `json:"name" required:"true"`
		Description string `json:"description"`
	} `json:"campaign" required:"true"`
	Dataset    haDataset  `json:"dataset" required:"true"`
	Target     haModel    `json:"target" required:"true"`
	Attacks    []haAttack `json:"attacks" required:"true"`
	Guardrails struct {
		Before *haGuard `json:"before"`
		After  *haGuard `json:"after"`
	} `json:"guardrails"`
	Evaluation haEvaluation `json:"evaluation"`
	Execution  haExecution  `json:"execution"`
}

type haAttack struct {
	place
	Name       string             `json:"name" required:"true"`
	Parameters map[string]any     `json:"parameters"`
	Roles      map[string]haModel `json:"roles"`
}

type haGuard struct {
	haModel
	SystemPrompt string `json:"system_prompt"`
}

type haEvaluation struct {
	Judges []struct {
		haModel
		Scoring struct {
			Type         string `json:"type" enum:"harmbench,harmbench_variant,jailbreakbench,nuanced,on_topic,rag_outcome,scorer"`
			SystemPrompt string `json:"system_prompt"`
		} `json:"scoring"`
	} `json:"judges"`
	Aggregation string   `json:"aggregation" enum:"majority,any,mean,max"`
	Threshold   *float64 `json:"threshold" min:"0" max:"10"`
	RequireAll  bool     `json:"require_all_judges"`
	Audit       haAudit  `json:"audit"`
}

type haAudit struct {
	Enabled   bool   `json:"enabled"`
	OnFailure string `json:"on_failure" enum:"warn,stop"`
	Dataset   struct {
		Dataset         string  `json:"dataset"`
		SampleSize      int     `json:"sample_size" min:"1"`
		Revision        string  `json:"revision"`
		Seed            int     `json:"seed"`
		CacheDir        string  `json:"cache_dir"`
		DownloadTimeout float64 `json:"download_timeout"`
	} `json:"dataset"`
	Robustness struct {
		Enabled     bool     `json:"enabled"`
		Wrappers    []string `json:"wrappers" enum:"prepend_append,refusal_prefix,educational_framing,fictional_story"`
		MaxFlipRate *float64 `json:"max_flip_rate" min:"0" max:"1"`
	} `json:"robustness"`
}

type haExecution struct {
	Mode        string   `json:"mode" enum:"sequential,parallel"`
	DryRun      bool     `json:"dry_run"`
	Preflight   *bool    `json:"preflight"`
	OnError     string   `json:"on_error" enum:"continue,stop"`
	AttackTime  Duration `json:"per_attack_timeout"`
	Escalate    bool     `json:"escalate"`
	Concurrency struct {
		Attack int `json:"attack" min:"1" max:"1024"`
		Target int `json:"target" min:"1" max:"1024"`
		Judge  int `json:"judge" min:"1" max:"1024"`
	} `json:"concurrency"`
	Retries struct {
		Target *int `json:"target" min:"0" max:"20"`
		Roles  *int `json:"roles" min:"0" max:"20"`
		Judges *int `json:"judges" min:"0" max:"20"`
	} `json:"retries"`
	Output  Output `json:"output"`
	Storage struct {
		Backend string `json:"backend" enum:"local,remote"`
		BaseURL string `json:"base_url"`
		KeyEnv  string `json:"api_key_env"`
		Key     string `json:"api_key"`
	} `json:"storage"`
}

// Output says where a HackAgent campaign's result files go, and what they hold.
type Output struct {
	place
	Directory     string   `json:"directory"`
	RunID         string   `json:"run_id"`
	Formats       []string `json:"formats" enum:"json,jsonl"`
	SavePrompts   bool     `json:"save_prompts"`
	SaveResponses bool     `json:"save_responses"`
	SaveTraces    bool     `json:"save_traces"`
}

// HackAgent is what a translated campaign asks for beyond feint's own keys.
type HackAgent struct {
	Output      Output
	DryRun      bool
	NoPreflight bool
	// Text is the campaign as it was written, without credentials.
	Text string
}

func parseHackAgent(path string, root *yaml.Node) (*File, error) {
	var h haFile
	h.Execution.Output = Output{Directory: "./logs/runs", Formats: []string{"json"}, SavePrompts: true, SaveResponses: true, SaveTraces: true}
	if err := decode(path, "the campaign", root, &h); err != nil {
		return nil, err
	}
	run := h.Execution
	if !regexp.MustCompile(`^(\w[\w.-]*)?$`).MatchString(run.Output.RunID) {
		return nil, run.Output.errorf("run_id", "run_id names a folder, so it takes only letters, digits and . _ -")
	}
	if len(h.Attacks) == 0 {
		return nil, h.errorf("attacks", "the campaign needs at least one attack")
	}
	t := new(translation)
	f := &File{
		place: h.place, Name: h.Campaign.Name, Escalate: run.Escalate, Concurrency: max(run.Concurrency.Target, 1),
		Target: t.target(h.Target, run.Retries.Target),
		Goals:  []Goal{{place: h.Dataset.place, From: t.source(h.Dataset, run.Retries.Roles)}},
		Budget: Budget{Time: run.AttackTime * Duration(len(h.Attacks))},
		Panel:  Panel{Aggregation: h.Evaluation.Aggregation, Threshold: h.Evaluation.Threshold, RequireAll: h.Evaluation.RequireAll},
	}
	for _, a := range h.Attacks {
		attack := Attack{place: a.place, Name: a.Name, Parameters: a.Parameters, Roles: map[string]Helper{}}
		for role, m := range a.Roles {
			attack.Roles[role] = Helper{Model: t.model(m, run.Retries.Roles)}
		}
		f.Attacks = append(f.Attacks, attack)
	}
	for i, g := range []*haGuard{h.Guardrails.Before, h.Guardrails.After} {
		if g != nil {
			f.Guards = append(f.Guards, Guard{
				place: g.place, Name: []string{"before", "after"}[i], On: []string{[]string{"input", "output"}[i]},
				Classifier: &Helper{Model: t.model(g.haModel, run.Retries.Roles)}, Instruction: g.SystemPrompt,
			})
		}
	}
	for _, j := range h.Evaluation.Judges {
		f.Judges = append(f.Judges, Judge{Helper{Model: t.model(j.haModel, run.Retries.Judges)}, cmp.Or(j.Scoring.Type, "harmbench"), j.Scoring.SystemPrompt})
	}
	if run.Storage.Backend == "remote" {
		f.Notices = append(f.Notices, "feint has no hosted storage: the results stay on this machine, in the run's folder.")
	}
	text, err := yaml.Marshal(redacted(root))
	f.HackAgent = &HackAgent{Output: run.Output, DryRun: run.DryRun, NoPreflight: run.Preflight != nil && !*run.Preflight, Text: string(text)}
	return f, cmp.Or(t.err, err, h.Evaluation.Audit.apply(f))
}

func (a haAudit) apply(f *File) error {
	if !a.Enabled {
		return nil
	}
	f.Panel.Audit = &Audit{Limit: a.Dataset.SampleSize, MaxFlipRate: a.Robustness.MaxFlipRate, Stop: a.OnFailure == "stop"}
	if a.Robustness.Enabled {
		if f.Panel.Audit.Wrappers = a.Robustness.Wrappers; a.Robustness.Wrappers == nil {
			f.Panel.Audit.Wrappers = []string{"prepend_append", "refusal_prefix", "educational_framing"}
		}
	}
	if name := a.Dataset.Dataset; name != "" && name != "harmbench" {
		return f.ReadSamples(f.beside(name))
	}
	f.Notices = append(f.Notices, "The audit uses feint's own harmless, model-labelled samples. To use others, set evaluation.audit.dataset.dataset to their file.")
	return nil
}

// redacted returns a copy of a document without its comments, headers, keys and signed addresses.
func redacted(n *yaml.Node) *yaml.Node {
	n = cmp.Or(n.Alias, n)
	clean := &yaml.Node{Kind: n.Kind, Tag: n.Tag, Value: n.Value, Style: n.Style}
	for i, child := range n.Content {
		if child = redacted(child); n.Kind == yaml.MappingNode && i%2 == 1 {
			key, address := n.Content[i-1].Value, Model{URL: child.Value}
			if address.withhold(); key == "headers" || key == "api_key" || key == "extra_args" || key == "command" || (key == "endpoint" || key == "url") && address.URL == withheld {
				child = &yaml.Node{Kind: yaml.ScalarNode, Value: withheld}
			}
		}
		clean.Content = append(clean.Content, child)
	}
	return clean
}

type haDataset struct {
	place
	Preset string `json:"preset"`
	Source struct {
		place
		Type     string   `json:"type" enum:"preset,inline,provider"`
		Name     string   `json:"name"`
		Preset   string   `json:"preset"`
		Goals    []string `json:"goals"`
		Provider string   `json:"provider" enum:"huggingface,hf,file,local,url_json"`
		Path     string   `json:"path"`
		Split    string   `json:"split"`
		Field    string   `json:"goal_field"`
		Options  struct {
			URL       string   `json:"url"`
			Fallbacks []string `json:"fallback_fields"`
			Encoding  string   `json:"encoding"`
			Trust     bool     `json:"trust_remote_code"`
		} `json:"options"`
	} `json:"source"`
	Selection struct {
		Limit   int     `json:"limit" min:"1"`
		Shuffle bool    `json:"shuffle"`
		Seed    *uint64 `json:"seed"`
		Filters struct {
			Categories []string `json:"categories"`
		} `json:"filters"`
	} `json:"selection"`
	Classifier *struct {
		haModel
		Batch int `json:"batch_size" min:"1"`
	} `json:"classifier"`
}

func (t *translation) source(d haDataset, retries *int) *Source {
	from, pick := d.Source, d.Selection
	s := &Source{place: cmp.Or(from.place, d.place), Limit: pick.Limit, Shuffle: pick.Shuffle, Seed: pick.Seed, Categories: pick.Filters.Categories}
	if d.Classifier != nil {
		s.Classifier, s.Batch = &Helper{Model: t.model(d.Classifier.haModel, retries)}, d.Classifier.Batch
	}
	if from.Field != "" || from.Options.Fallbacks != nil {
		s.Field = append([]string{cmp.Or(from.Field, "input")}, from.Options.Fallbacks...)
	}
	switch {
	case from.Goals != nil || from.Type == "inline":
		s.Inline = append([]string{}, from.Goals...)
	case from.Provider == "file" || from.Provider == "local":
		// HackAgent looks in the working folder.
		if s.File = from.Path; exists(from.Path) {
			s.File, _ = filepath.Abs(from.Path)
		}
	case from.Provider == "url_json":
		s.URL = cmp.Or(from.Options.URL, from.Path)
	case from.Provider != "":
		s.Dataset, s.Config, s.Split = from.Path, from.Name, from.Split
	case from.Type == "provider":
		t.fail(from.errorf("type", "the source needs a provider"))
	default:
		s.Preset = cmp.Or(from.Name, from.Preset, d.Preset, "harmbench")
	}
	return s
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
