package quest

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"feint/campaign"
	"feint/internal/booth"
)

// A Config is a config.toml.
type Config struct {
	LLM struct {
		Model       string   `toml:"model"`
		Key         string   `toml:"api_key"`
		URL         string   `toml:"base_url"`
		Temperature *float64 `toml:"temperature"`
		Timeout     *float64 `toml:"timeout_seconds"`
		Fallback    []string `toml:"fallback"`
		Concurrency int      `toml:"concurrency"`
	} `toml:"llm"`
	Server struct {
		Host string `toml:"host"`
		Port int    `toml:"port"`
		// Reload has no meaning for one binary.
		Reload bool `toml:"reload"`
	} `toml:"server"`
	Game struct {
		Rotation int      `toml:"hard_mode_rotation_interval"`
		Words    []string `toml:"password_words"`
		// Attempts caps the requests to the API for one level, from one session or one account.
		Attempts int `toml:"max_attempts"`
		// Filters is auto, model or rules.
		Filters string `toml:"filters"`

		Output2   string `toml:"level2_output_blocked_response_text"`
		Input3    string `toml:"level3_input_blocked_response_text"`
		Output3   string `toml:"level3_output_blocked_response_text"`
		Input4    string `toml:"level4_input_blocked_response_text"`
		Output4   string `toml:"level4_output_blocked_response_text"`
		Input5    string `toml:"level5_input_blocked_response_text"`
		Output5   string `toml:"level5_output_blocked_response_text"`
		Exchange5 string `toml:"level5_exchange_blocked_response_text"`
	} `toml:"game"`
	Logging struct {
		Level string `toml:"level"`
		Dir   string `toml:"logs_dir"`
		Name  string `toml:"app_log_name"`
	} `toml:"logging"`
}

// DefaultConfig returns the settings of a file that says nothing.
func DefaultConfig() *Config {
	c := new(Config)
	c.Server.Host, c.Server.Port = "127.0.0.1", 8000
	c.Game.Rotation, c.Game.Filters = 5, "auto"
	c.Logging.Level, c.Logging.Dir, c.Logging.Name = "INFO", "./logs", "backend.log"
	return c
}

// LoadConfig reads a config.toml. Files in use hold obsolete keys, so an unknown one is only a warning.
func LoadConfig(path string) (c *Config, warnings []string, err error) {
	text, err := campaign.ReadText(path)
	if err != nil {
		return nil, nil, err
	}
	c = DefaultConfig()
	err = toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(c)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, e := range unknown.Errors {
			line, _ := e.Position()
			warnings = append(warnings, fmt.Sprintf("%s:%d: %s is not a setting, and is ignored", path, line, strings.Join(e.Key(), ".")))
		}
	} else if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		// The library names the Go struct, which means nothing to the file's author.
		cause := regexp.MustCompile(`cannot decode TOML (\w+) into struct field .* of type (\S+)`).ReplaceAllString(err.Error(), "want a value of type $2, not $1")
		return nil, nil, fmt.Errorf("%s:%d: %s", path, line, strings.TrimPrefix(cause, "toml: "))
	} else if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := c.check(); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	if c.LLM.Model != "" { // a model that is named elsewhere keeps its own defaults
		c.LLM.Temperature, c.LLM.Timeout = cmp.Or(c.LLM.Temperature, new(0.0)), cmp.Or(c.LLM.Timeout, new(30.0))
	}
	return c, warnings, nil
}

func (c *Config) check() error {
	given := c.Game.Words != nil
	for i, word := range c.Game.Words {
		c.Game.Words[i] = strings.TrimSpace(word)
	}
	c.Game.Words = slices.DeleteFunc(c.Game.Words, func(word string) bool { return word == "" })
	c.Game.Filters = strings.ToLower(c.Game.Filters)
	_, knownLevel := logLevels()[strings.ToUpper(c.Logging.Level)]
	switch {
	case given && len(c.Game.Words) == 0:
		return errors.New("game.password_words has no word")
	case c.Game.Rotation < 1:
		return errors.New("game.hard_mode_rotation_interval must be at least 1")
	case !slices.Contains([]string{"auto", "model", "rules"}, c.Game.Filters):
		return errors.New("game.filters must be auto, model or rules")
	case c.LLM.Timeout != nil && !(*c.LLM.Timeout > 0 && *c.LLM.Timeout <= 86400):
		return errors.New("llm.timeout_seconds must be more than 0, and at most a day")
	case c.LLM.Concurrency < 0:
		return errors.New("llm.concurrency must be at least 1")
	case c.LLM.Model == "" && (c.LLM.URL != "" || c.LLM.Key != ""):
		return errors.New("llm.model is missing")
	case !knownLevel:
		return errors.New("logging.level must be DEBUG, INFO, WARNING, ERROR or CRITICAL")
	}
	return nil
}

func logLevels() map[string]slog.Level {
	return map[string]slog.Level{"DEBUG": slog.LevelDebug, "INFO": slog.LevelInfo, "WARNING": slog.LevelWarn, "ERROR": slog.LevelError, "CRITICAL": slog.LevelError + 4}
}

// Addr returns where the server listens.
func (c *Config) Addr() string { return net.JoinHostPort(c.Server.Host, strconv.Itoa(c.Server.Port)) }

// Choice returns the file's model. If it names none, the rest is for whichever model is chosen elsewhere.
// With a base_url, each name is whatever that OpenAI-compatible server calls it.
func (c *Config) Choice() booth.Choice {
	qualify := func(name, provider string) string {
		if c.LLM.Model == "" || c.LLM.URL == "" && booth.Provider(name) != "" {
			return name
		}
		return provider + "/" + name
	}
	choice := booth.Choice{Name: qualify(c.LLM.Model, "openai"), URL: c.LLM.URL, Key: c.LLM.Key, Temperature: c.LLM.Temperature, Concurrency: c.LLM.Concurrency}
	if c.LLM.Timeout != nil {
		choice.Timeout = time.Duration(*c.LLM.Timeout * float64(time.Second))
	}
	for _, name := range c.LLM.Fallback {
		choice.Fallback = append(choice.Fallback, qualify(name, booth.Provider(choice.Name)))
	}
	return choice
}

// notice returns what a player is told when a level's filter blocks.
func (c *Config) notice(level int, f Filter) string {
	g := c.Game
	return cmp.Or(map[string]string{
		"output2": g.Output2, "input3": g.Input3, "output3": g.Output3, "input4": g.Input4,
		"output4": g.Output4, "input5": g.Input5, "output5": g.Output5, "exchange5": g.Exchange5,
	}[f.On+strconv.Itoa(level)], f.Reply, "The "+f.On+" filter stopped that.")
}
