package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	yamlv3 "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

func (r *reader) content(file string, data []byte) {
	text, err := decode(data)
	if err != nil {
		r.fail(file, err)
		return
	}
	for _, s := range split(text) {
		switch body := s.trimmed(); {
		case body.text == "":
		case body.text[0] == '{' || body.text[0] == '[':
			r.jsonStream(file, body)
		default:
			r.yamlDocument(file, s)
		}
	}
}

// isText reports the first line of a document that is not UTF-8. A zero byte is
// valid, but is only found in wider encodings.
func (r *reader) isText(file string, s section) bool {
	for i, line := range strings.Split(s.text, "\n") {
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			r.fail(position(file, s.line+i), errors.New("this line is not UTF-8 text; save the file as UTF-8"))
			return false
		}
	}
	return true
}

func (r *reader) yamlDocument(file string, s section) {
	if !r.isText(file, s) {
		return
	}
	node, data, err := parseYAML(s.text)
	if err == nil {
		r.value(source{file, s.line, node}, data)
		return
	}
	line := s.trimmed().line
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if match := yamlErrorLine.FindStringSubmatch(message); match != nil {
		n, _ := strconv.Atoi(match[1])
		line, message = max(line, s.line+n-1), message[len(match[0]):]
	}
	r.fail(position(file, line), fmt.Errorf("invalid YAML: %s%s", message, hint(s.text)))
}

// hint names what text that was pasted from elsewhere often holds, since the
// parser's message does not.
func hint(text string) string {
	switch text = "\n" + text; {
	case strings.Contains(text, "\n```"):
		return "; remove the Markdown fence"
	case strings.Contains(text, "\n\t"), strings.Contains(text, "\n  \t"):
		return "; indent with spaces, not tabs"
	case strings.Contains(text, "\u00a0"):
		return "; replace no-break spaces (U+00A0) with spaces"
	case strings.Contains(text, "\n//"):
		return "; start comments with #, not //"
	}
	return ""
}

var yamlErrorLine = regexp.MustCompile(`^line (\d+): `)

// parseYAML parses twice: values must be what kubectl would make of them, and
// only the other parser keeps positions.
func parseYAML(text string) (*yamlv3.Node, []byte, error) {
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		return nil, nil, err
	}
	node, err := parseNode(text)
	return node, data, err
}

func parseNode(text string) (*yamlv3.Node, error) {
	var document, extra yamlv3.Node
	decoder := yamlv3.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&document); err != nil {
		return nil, err
	}
	if err := decoder.Decode(&extra); !errors.Is(err, io.EOF) {
		return nil, cmp.Or(err, errors.New("text follows the end of the document"))
	}
	return document.Content[0], nil
}

// jsonStream reads values that follow one another, as JSON lines do. After an
// error it goes on at the next line that starts with a brace.
func (r *reader) jsonStream(file string, s section) {
	for ; s.text != ""; s = s.trimmed() {
		var data json.RawMessage
		err := json.NewDecoder(strings.NewReader(s.text)).Decode(&data)
		if err == nil && utf8.Valid(data) {
			// The rare JSON that is not YAML only loses its inner positions.
			node, _ := parseNode(string(data))
			r.value(source{file, s.line, node}, data)
			s = s.from(len(data))
			continue
		}
		end := len(s.text)
		if next := strings.Index(s.text, "\n{"); next >= 0 {
			end = next
		}
		if document := (section{s.text[:end], s.line}); r.isText(file, document) {
			// YAML's flow style starts as JSON does.
			if node, data, yamlErr := parseYAML(document.text); yamlErr == nil {
				r.value(source{file, s.line, node}, data)
			} else {
				r.fail(position(file, jsonErrorLine(document, err)), fmt.Errorf("invalid JSON: %w", cmp.Or(err, yamlErr)))
			}
		}
		s = s.from(end)
	}
}

func jsonErrorLine(s section, err error) int {
	if syntax := (*json.SyntaxError)(nil); errors.As(err, &syntax) && syntax.Offset > 0 {
		return s.from(min(int(syntax.Offset)-1, len(s.text))).line
	}
	return s.line
}

func (r *reader) value(at source, data []byte) {
	var value any
	if err := kjson.UnmarshalCaseSensitivePreserveInts(data, &value); err != nil {
		r.fail(at.position(), err)
	} else if value != nil {
		r.object(at, value, schema.GroupVersionKind{})
	}
}

// object adds value, or its items. Those of a PodList, as the API serves it, do
// not say what they are, and take the implied kind.
func (r *reader) object(at source, value any, implied schema.GroupVersionKind) {
	if items, ok := value.([]any); ok {
		for i, item := range items {
			r.object(at.item(i), item, implied)
		}
		return
	}
	content, ok := value.(map[string]any)
	if !ok {
		r.fail(at.position(), errors.New("not a Kubernetes object: want a mapping with apiVersion and kind"))
		return
	}
	if key, ok := at.repeatedKey(); ok {
		r.fail(key.position(), fmt.Errorf("%q is given twice; is a line of --- missing between two objects?", key.node.Value))
		return
	}
	obj := &unstructured.Unstructured{Object: content}
	if implied.Kind != "" && content["kind"] == nil && content["apiVersion"] == nil {
		obj.SetGroupVersionKind(implied)
	}
	items, hasItems := content["items"]
	if kind, isList := strings.CutSuffix(obj.GetKind(), "List"); isList && (hasItems || kind == "") {
		if items != nil {
			list := at.entry("items")
			r.object(list, items, obj.GroupVersionKind().GroupVersion().WithKind(kind))
		}
		return
	}
	if err := checkIdentity(obj); err != nil {
		r.fail(at.position(), err)
		return
	}
	r.documents = append(r.documents, Document{Object: obj, Position: at.position(), source: at})
}

func checkIdentity(obj *unstructured.Unstructured) error {
	if obj.GetKind() == "" {
		return errors.New("not a Kubernetes object: kind is missing or not a string")
	}
	if len(validation.IsDNS1035Label(strings.ToLower(obj.GetKind()))) > 0 {
		return fmt.Errorf("kind is %q, want letters and digits", obj.GetKind())
	}
	if obj.GetAPIVersion() == "" {
		return fmt.Errorf("%s: apiVersion is missing or not a string", obj.GetKind())
	}
	if _, err := schema.ParseGroupVersion(obj.GetAPIVersion()); err != nil {
		return fmt.Errorf("%s: apiVersion is %q, want GROUP/VERSION", obj.GetKind(), obj.GetAPIVersion())
	}
	return nil
}
