package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"example.com/accrete/internal/fault"
)

// A console is the three standard streams. Write through out and messages, which
// keep text from a file from sending commands to a terminal.
type console struct {
	stdin, stdout, stderr *os.File
	out, messages         io.Writer
}

func newConsole(stdin, stdout, stderr *os.File) *console {
	c := &console{stdin: stdin, stdout: stdout, stderr: stderr, out: stdout, messages: withoutControls(stderr)}
	if isTerminal(stdout) {
		c.out = withoutControls(stdout)
	}
	return c
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// width returns that of standard output, or 0 if it is not a terminal.
func (c *console) width() int {
	width, _, _ := term.GetSize(int(c.stdout.Fd()))
	return max(width, 0)
}

func withoutControls(w io.Writer) io.Writer {
	return transform.NewWriter(w, runes.Remove(runes.Predicate(func(r rune) bool {
		return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
	})))
}

// tell writes a line to standard error.
func (c *console) tell(format string, args ...any) {
	_, _ = fmt.Fprintf(c.messages, format+"\n", args...) // there is nowhere left to complain
}

func (c *console) note(notes ...string) {
	for _, note := range notes {
		c.tell("note: %s", fault.AsFlags(note))
	}
}

func (c *console) printJSON(v any) error {
	encoder := json.NewEncoder(c.out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}
