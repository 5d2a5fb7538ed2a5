package gym

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/tidwall/gjson"

	"feint/internal/apidoc"
)

// listedSeeds is how many episodes of each task the task list shows. A reset takes any seed.
const listedSeeds = 1000

// A listRequest asks for a part of the protocol's task list.
type listRequest struct {
	Split              string
	Index, Start, Stop int
}

// listRoutes are the protocol's task list, in which each entry is the arguments of a reset.
func (g *Gym) listRoutes() []route {
	type object = map[string]any
	size := listedSeeds * len(g.tasks)
	entries := func(split string, start, stop int) []reset {
		all := []reset{}
		for i := start; i < min(stop, size); i++ {
			t, seed := g.indexed(uint64(i))
			all = append(all, reset{TaskID: t.ID, Seed: &seed, Split: split})
		}
		return all
	}
	list := func(name, summary, example string, answer func(listRequest) (any, error)) route {
		return route{
			apidoc.Operation{Pattern: "POST /" + Name + "/" + name, Summary: summary, Public: true, Example: example},
			func(_ *http.Request, body gjson.Result) (any, error) {
				q, r := listRequest{Stop: size}, new(reader)
				numbers := map[string]*int{"index": &q.Index, "start": &q.Start, "stop": &q.Stop}
				if err := r.each(body, func() {
					if n := numbers[r.key]; n != nil {
						*n = int(min(r.whole(), uint64(size)))
					} else if r.key == "split" {
						q.Split = oneOf(r, []string{train, test})
					}
				}); err != nil {
					return nil, err
				}
				q.Split = cmp.Or(q.Split, train)
				return answer(q)
			},
		}
	}
	return []route{
		public("GET /list_environments", "This environment's name.", constant([]string{Name})),
		public("GET /"+Name+"/splits", "The splits.", constant([]object{{"name": train, "type": train}, {"name": test, "type": test}})),
		list("tasks", "The task list: the arguments of a reset for each episode.", `{"split": "train"}`, func(q listRequest) (any, error) {
			return object{"tasks": entries(q.Split, 0, size), "env_name": Name}, nil
		}),
		list("num_tasks", "The length of the task list.", `{"split": "train"}`, func(listRequest) (any, error) { return object{"num_tasks": size}, nil }),
		list("task", "One entry of the task list.", `{"split": "test", "index": 7}`, func(q listRequest) (any, error) {
			if q.Index >= size {
				return nil, refusal{http.StatusBadRequest, fmt.Sprintf("the index must be under %d", size)}
			}
			return object{"task": entries(q.Split, q.Index, q.Index+1)[0]}, nil
		}),
		list("task_range", "A range of the task list.", `{"split": "test", "start": 0, "stop": 3}`, func(q listRequest) (any, error) {
			return object{"tasks": entries(q.Split, q.Start, q.Stop)}, nil
		}),
	}
}
