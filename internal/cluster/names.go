package cluster

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/accrete/internal/cluster/refusal"
)

// What NATS holds. Streams become folders, so they are named by ids alone.
const (
	deadStream   = "accrete-dead"
	logStreams   = "accrete-log-"  // and a log's id
	logSubjects  = "accrete.log."  // and a log's id
	rowsSubjects = "accrete.rows." // and a model's token
	deadSubjects = "accrete.dead." // and a model's token
	nodeSubjects = "accrete.node." // and a node's id
)

// token spells a name in the characters that both keys and subjects allow.
func token(name string) string {
	var t strings.Builder
	for _, c := range []byte(name) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_' {
			t.WriteByte(c)
		} else {
			fmt.Fprintf(&t, "=%02X", c)
		}
	}
	return t.String()
}

// checkName refuses a name that could not be written in a URL's path.
func checkName(what, name string) error {
	unfit := func(r rune) bool { return r == '/' || r == '\\' || !unicode.IsPrint(r) }
	printable := utf8.ValidString(name) && !strings.ContainsFunc(name, unfit)
	if !printable || strings.Trim(name, ". ") == "" || len(name) > MaxNameBytes {
		return refusal.Malformed("%.150q cannot name a %s; "+
			"use at most %d bytes of printable text, with no slash, and not only dots", name, what, MaxNameBytes)
	}
	return nil
}
