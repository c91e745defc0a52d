package accrete

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/accrete/internal/fault"
)

// Errors to test for with [errors.Is].
var (
	// ErrSpec means that a setting, as in a [Spec] or a [Query], asks for something
	// impossible. The fault is not in the rows.
	ErrSpec = errors.New("invalid setting")

	// ErrNotModel means that a file does not begin as model files do.
	ErrNotModel = errors.New("not an accrete model file; name the .acc file that learning wrote")

	// ErrNewer means that a model file was written by a later release.
	ErrNewer = errors.New("the model was written by a newer release; upgrade accrete to open it")

	// ErrDamaged means that a model file has been cut short or altered.
	ErrDamaged = errors.New("the model file is damaged; restore it from a copy or learn it again")

	// ErrOverlap means that [Merge] was given models with part of their history in
	// common. See [MergeOptions.Force].
	ErrOverlap = errors.New("the models have history in common")
)

func invalidSpec(format string, args ...any) error { return fault.Of(ErrSpec, format, args...) }

// list names a few things in a message.
func list[T ~string](names []T) string {
	const most = 12
	if len(names) == 0 {
		return "none"
	}
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, quote(string(name)))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(shown, ", ")
}

// quote shows a user's text in a message, safely and briefly.
func quote(s string) string {
	const most = 60
	if utf8.RuneCountInString(s) > most {
		return fmt.Sprintf("%.*q...", most, s)
	}
	return strconv.Quote(s)
}
