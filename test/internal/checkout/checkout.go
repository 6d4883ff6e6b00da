// Package checkout finds the repository that the running test or command belongs to.
package checkout

import (
	"errors"
	"os"
	"path/filepath"
)

// Root returns the top of the repository that holds the working directory.
func Root() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "test", "servers", "go.mod")); err == nil {
			return dir, nil
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", errors.New("the working directory is outside Brood's repository: run this from a clone")
		}
		dir = parent
	}
}
