package fault_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"testing"

	"example.com/accrete/internal/fault"
)

func TestOfMatchesItsKindAndItsCause(t *testing.T) {
	err := fault.Of(fs.ErrInvalid, "row %d: %w", 3, io.ErrNoProgress)
	if err.Error() != "row 3: "+io.ErrNoProgress.Error() || !errors.Is(err, fs.ErrInvalid) ||
		!errors.Is(err, io.ErrNoProgress) {
		t.Errorf("got %v", err)
	}
}

func TestDamageIsNeverTheEndOfInput(t *testing.T) {
	if err := fault.Damaged("the file", io.EOF); errors.Is(err, io.EOF) || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func TestAsFlags(t *testing.T) {
	for message, want := range map[string]string{
		"lower `delay`, or raise `max_memory`":         "lower --delay, or raise --max-memory",
		"start again with `date_order=dmy`":            "start again with --date-order dmy",
		"column \"`a` \\\" `b`\" is prose; use `text`": "column \"`a` \\\" `b`\" is prose; use --text",
		"`Not a setting`":                              "`Not a setting`",
	} {
		if got := fault.AsFlags(message); got != want {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}

func TestRemedies(t *testing.T) {
	for message, want := range map[string]string{
		"line 2: in doubt; give `decimal=point` or `decimal=comma`": "line 2: in doubt [{decimal point} {decimal comma}]",
		"it is unlike; give `accept` with \"a; `ignore`\"":          "it is unlike [{accept }]",
		"`rows` is empty; give it a value":                          " []",
		"there is no \"; `text`\"":                                  " []",
	} {
		if finding, remedies := fault.Remedies(message); fmt.Sprintf("%s %v", finding, remedies) != want {
			t.Errorf("%s: got %q and %v", message, finding, remedies)
		}
	}
}
