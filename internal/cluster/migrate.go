package cluster

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"example.com/accrete"
)

// parseLogged reads the rows of an entry. Those of a request were readable when they were
// stored, so if they no longer are, they date from the first release, which guessed encodings.
func parseLogged(e *entry, model *accrete.Model) (*accrete.Table, error) {
	t, err := (&Rows{Data: e.data, Format: e.Format}).Parse(model)
	if err != nil && e.Model != "" {
		return (&Rows{Data: migrateText(e.data), Format: e.Format}).Parse(model)
	}
	return t, err
}

// migrateText returns as UTF-8 what is UTF-16 with no byte-order mark, or has lines in Windows-1252.
// Neither decoder can fail.
func migrateText(data []byte) (text []byte) {
	if nul := bytes.IndexByte(data, 0); nul >= 0 {
		text, _ = unicode.UTF16(nul%2 == 1, unicode.IgnoreBOM).NewDecoder().Bytes(data)
		return text
	}
	for line := range bytes.Lines(data) {
		if !utf8.Valid(line) {
			line, _ = charmap.Windows1252.NewDecoder().Bytes(line)
		}
		text = append(text, line...)
	}
	return text
}

// storedID returns an id of an entry as the ledger has it. The first release logged ids as they came.
func (e *entry) storedID(id string) string {
	if e.Hashed {
		return id
	}
	return hashText(id)
}

// hashIDs does the same for a ledger of the first release.
func (l *ledger) hashIDs() {
	for range l.cases.len() {
		id := l.cases.order.Front().Value.(*keyed[pendingRow]).key
		l.cases.put(hashText(id), l.cases.dropOldest())
	}
}
