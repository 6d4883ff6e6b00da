package output

import (
	"bytes"
	"io"
	"slices"

	"go.yaml.in/yaml/v2"
)

// YAMLDocument writes an object after a separator, and a comment if there is one.
// Fields stay in the order of their Go type, which puts names first.
func YAMLDocument(out io.Writer, comment string, object any) error {
	var line bytes.Buffer
	if err := JSONLine(&line, object); err != nil {
		return err
	}
	var fields yaml.MapSlice
	if err := yaml.Unmarshal(line.Bytes(), &fields); err != nil {
		return err
	}
	if at := slices.IndexFunc(fields, func(field yaml.MapItem) bool { return field.Key == "apiVersion" }); at > 0 {
		fields[0], fields[at] = fields[at], fields[0]
	}
	body, err := yaml.Marshal(fields)
	if err != nil {
		return err
	}
	head := "---\n"
	if comment != "" {
		head += "# " + Printable(comment) + "\n"
	}
	_, err = io.WriteString(out, head+string(body))
	return err
}
