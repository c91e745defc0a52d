// Package fault words errors and notes in one voice: the place, what is wrong, and
// after a semicolon the remedy.
//
// A message that names a setting writes it in backquotes, as JSON spells it:
// `max_memory`, or with a value, `goal=regress`. A front end with other spellings
// translates these, as [AsFlags] does.
package fault

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Of is [fmt.Errorf] for an error that also matches kind, whose text it leaves out.
func Of(kind error, format string, args ...any) error {
	return &kinded{fmt.Errorf(format, args...), kind}
}

type kinded struct {
	error
	kind error
}

func (e *kinded) Unwrap() []error { return []error{e.error, e.kind} }

// Damaged reports a broken part of a user's file. It words the cause anew if that
// is io.EOF, which callers take for success.
func Damaged(what string, cause error) error {
	if errors.Is(cause, io.EOF) {
		cause = io.ErrUnexpectedEOF
	}
	return fmt.Errorf("%s is damaged or cut short (%w); copy or export it again", what, cause)
}

var (
	quotedOrSetting = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|` + "`[a-z][a-z_]*(?:=[a-z]+)?`")
	flagSpelling    = strings.NewReplacer("`", "", "_", "-", "=", " ")
)

// AsFlags spells the settings in a message as on a command line. It leaves alone
// the user's own text, which is in double quotes.
func AsFlags(message string) string {
	return quotedOrSetting.ReplaceAllStringFunc(message, func(found string) string {
		if found[0] == '"' {
			return found
		}
		return "--" + flagSpelling.Replace(found)
	})
}

// A Remedy is a setting that a message advises, with a value if it names one.
type Remedy struct {
	Setting string `json:"setting"`
	Value   string `json:"value,omitempty"`
}

// Remedies divides a message that advises some settings into those and what comes before its
// last semicolon. It returns nothing for any other message.
func Remedies(message string) (finding string, remedies []Remedy) {
	blanked := quotedOrSetting.ReplaceAllStringFunc(message, func(found string) string {
		if found[0] == '"' {
			return strings.Repeat(" ", len(found))
		}
		return found
	})
	at := strings.LastIndex(blanked, "; ")
	if at < 0 {
		return "", nil
	}
	for _, found := range quotedOrSetting.FindAllString(blanked[at:], -1) {
		setting, value, _ := strings.Cut(strings.Trim(found, "`"), "=")
		finding, remedies = message[:at], append(remedies, Remedy{setting, value})
	}
	return finding, remedies
}

// ErrSpec means that a setting asks for something impossible.
var ErrSpec = errors.New("invalid setting")

// Spec returns an error that matches [ErrSpec].
func Spec(format string, args ...any) error { return Of(ErrSpec, format, args...) }

// List names a few things in a message.
func List[T ~string](names []T) string {
	const most = 12
	if len(names) == 0 {
		return "none"
	}
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, Quote(string(name)))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(shown, ", ")
}

// Quote shows a user's text in a message, safely and briefly.
func Quote(s string) string {
	const most = 60
	if utf8.RuneCountInString(s) > most {
		return fmt.Sprintf("%.*q...", most, s)
	}
	return strconv.Quote(s)
}
