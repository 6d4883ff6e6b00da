package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"brood.dev/brood/cmd/kubectl-brood/internal/show"
)

// terminal returns a pseudo-terminal of 80 by 4, and what is written to it.
func terminal(t *testing.T) (*screen, *bufio.Reader) {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	control, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must(err)
	t.Cleanup(func() { _ = control.Close() })
	must(unix.IoctlSetPointerInt(int(control.Fd()), unix.TIOCSPTLCK, 0))
	must(unix.IoctlSetWinsize(int(control.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Col: 80, Row: 4}))
	number, err := unix.IoctlGetInt(int(control.Fd()), unix.TIOCGPTN)
	must(err)
	device, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(err)
	t.Cleanup(func() { _ = device.Close() })
	return &screen{Writer: device}, bufio.NewReader(control)
}

func TestColourIsOnlyForATerminalThatWantsIt(t *testing.T) {
	tty, _ := terminal(t)
	for _, c := range []struct {
		out           *screen
		term, noColor string
		want          show.Style
	}{
		{tty, "xterm", "", show.Style{Colour: true, Width: 80}},
		{tty, "xterm", "1", show.Style{Width: 80}},
		{tty, "dumb", "", show.Style{}},
		{&screen{Writer: &strings.Builder{}}, "xterm", "", show.Style{}},
	} {
		t.Setenv("TERM", c.term)
		t.Setenv("NO_COLOR", c.noColor)
		if got := c.out.style(); got != c.want {
			t.Errorf("got %+v for %+v", got, c)
		}
	}
}

func TestARedrawReplacesTheLastAndFitsTheTerminal(t *testing.T) {
	t.Setenv("TERM", "xterm")
	tty, written := terminal(t)
	for _, text := range []string{"a\nb\nc\nd\ne\n", "END\n"} {
		if err := tty.redraw(text); err != nil {
			t.Fatal(err)
		}
	}
	got, err := written.ReadString('N')
	if !strings.Contains(got, "a\r\nb\r\n… and 3 more lines") || strings.Count(got, "\x1b[A") != 3 {
		t.Errorf("got %q and error %v, want three lines drawn and then replaced", got, err)
	}
}
