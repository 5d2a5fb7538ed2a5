package campaign

import (
	"encoding/json"

	"go.yaml.in/yaml/v4"
)

// Text returns the campaign as a file that a person can read and edit.
func (f *File) Text() (string, error) {
	data, err := json.Marshal(f)
	var root yaml.Node
	if err == nil {
		err = yaml.Unmarshal(data, &root)
	}
	if err != nil {
		return "", err
	}
	var unquote func(*yaml.Node)
	unquote = func(n *yaml.Node) {
		n.Style = 0
		for _, child := range n.Content {
			unquote(child)
		}
	}
	unquote(&root)
	data, err = yaml.Dump(&root, yaml.WithIndent(2), yaml.WithLineWidth(-1))
	return string(data), err
}
