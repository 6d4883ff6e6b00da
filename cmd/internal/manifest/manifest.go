// Package manifest is the one reader of users' files: YAML or JSON, in the
// encodings that editors and shells save, from files, folders and standard input.
//
// A bad document never hides another. Each is reported by file and line, and the
// good ones are returned all the same, in order.
package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Read returns the objects in paths, with Lists flattened. The path "-" is stdin,
// which may be nil where there is none. A folder stands for its .yaml, .yml and
// .json files. The error joins one error for each bad path or document.
func Read(paths []string, stdin io.Reader, recursive bool) ([]Document, error) {
	r := reader{stdin: stdin, recursive: recursive}
	for _, path := range paths {
		r.path(path)
	}
	return r.documents, errors.Join(r.errs...)
}

type reader struct {
	stdin     io.Reader
	recursive bool

	documents []Document
	errs      []error
}

func (r *reader) fail(where string, err error) {
	if inPath := (*fs.PathError)(nil); errors.As(err, &inPath) {
		err = inPath.Err
	}
	r.errs = append(r.errs, fmt.Errorf("%s: %w", where, err))
}

func (r *reader) path(path string) {
	info, err := os.Stat(path)
	switch {
	case path == "-":
		r.standardInput()
	case err != nil && strings.Contains(path, "://"):
		r.fail(path, errors.New("URLs are not read; download the file first"))
	case err != nil:
		r.fail(path, err)
	case !info.IsDir():
		r.file(path)
	case r.folder(path) == 0:
		r.fail(path, errors.New("no .yaml, .yml or .json file in this folder"))
	}
}

func (r *reader) standardInput() {
	const name = "stdin"
	if r.stdin == nil {
		r.fail(name, errors.New("cannot be read here; name a file"))
		return
	}
	if data, err := io.ReadAll(r.stdin); err != nil {
		r.fail(name, err)
	} else {
		r.content(name, data)
	}
}

func (r *reader) file(path string) {
	if data, err := os.ReadFile(path); err != nil {
		r.fail(path, err)
	} else {
		r.content(path, data)
	}
}

// folder returns how many paths it read or reported. It skips hidden entries:
// they are editors' litter or, in a mounted ConfigMap, every file once more.
func (r *reader) folder(path string) (found int) {
	entries, err := os.ReadDir(path)
	if err != nil {
		r.fail(path, err)
		return 1
	}
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case strings.HasPrefix(name, "."):
		case entry.IsDir():
			if r.recursive {
				found += r.folder(filepath.Join(path, name))
			}
		case slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			r.file(filepath.Join(path, name))
			found++
		}
	}
	return found
}
