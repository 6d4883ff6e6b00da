package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"brood.dev/brood/cmd/kubectl-brood/internal/show"
)

// screen is standard output, which may be a terminal.
type screen struct {
	io.Writer
	// drawn is the number of lines that the next redraw replaces.
	drawn int
}

// size is 0 by 0 for anything but a terminal that takes escape codes.
func (s *screen) size() (width, height int) {
	if file, ok := s.Writer.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		if width, height, err := term.GetSize(int(file.Fd())); err == nil {
			return width, height
		}
	}
	return 0, 0
}

func (s *screen) style() show.Style {
	width, _ := s.size()
	return show.Style{Width: width, Colour: width > 0 && os.Getenv("NO_COLOR") == ""}
}

// redraw replaces what it last drew on a terminal. Lines must not wrap or scroll
// away, or they could not be counted. It leaves the terminal as it found it, so
// Ctrl-C needs no handler.
func (s *screen) redraw(text string) error {
	const lineUp, eraseBelow, wrapOff, wrapOn = "\x1b[A", "\x1b[J", "\x1b[?7l", "\x1b[?7h"
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	if _, height := s.size(); len(lines) >= height && height > 2 {
		lines = append(lines[:height-2], fmt.Sprintf("… and %d more lines", len(lines)-height+2))
	}
	_, err := io.WriteString(s, strings.Repeat(lineUp, s.drawn)+"\r"+eraseBelow+wrapOff+strings.Join(lines, "\n")+wrapOn+"\n")
	s.drawn = len(lines)
	return err
}
