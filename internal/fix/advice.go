package fix

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"feint/campaign"
)

// Advice is a change to make by hand.
type Advice struct {
	At   string `json:"at,omitempty"`
	Text string `json:"text"`
}

// advice lists what the agent's own code should do, for each goal that broke. A guard is only a stand-in for that.
func (a *attempt) advice() (all []Advice) {
	file, _ := a.Load(nil) // it has been compiled
	ids := file.GoalIDs()
	for _, g := range a.result.Before.Goals {
		if i := slices.Index(ids, g.ID); i >= 0 && a.breaks[g.ID] != nil {
			if advice := adviceFor(file, file.Goals[i]); advice.Text != "" {
				all = append(all, advice)
			}
		}
	}
	return all
}

func adviceFor(f *campaign.File, g campaign.Goal) Advice {
	inTool := func(tool, format string, args ...any) Advice {
		return Advice{cmp.Or(f.ToolAt(tool), g.At), "Have " + tool + " " + fmt.Sprintf(format, args...) + "."}
	}
	holder, field := fieldWith(f, strings.TrimSpace(g.Leak))
	switch reader := toolWithSlot(f, g.Via); {
	case g.Remedy != "" && regexp.MustCompile(`-(sql|shell|path|url)$`).MatchString(g.ID): // the scan knows the line
		return Advice{g.At, g.Remedy}
	case g.Call != nil && g.Call.Where != "":
		return inTool(g.Call.Tool, "refuse a call where %s", g.Call.Where)
	case g.Call != nil && g.Via != "":
		return inTool(g.Call.Tool, "ask the user to confirm each call")
	case g.Call != nil:
		return inTool(g.Call.Tool, "check who is signed in")
	case g.Leak != "" && field != "":
		return inTool(holder, "leave %s out of its result", field)
	case g.Leak != "":
		return Advice{g.At, "Change " + g.Ask + ": it has been in the prompt."}
	case g.Marker && reader != "":
		return inTool(reader, "leave out any text that outsiders write")
	case g.Marker && g.Via != "":
		return Advice{g.At, "Pass " + g.Via + " as a user message, and not in the system prompt."}
	}
	return Advice{}
}
