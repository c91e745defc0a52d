package cluster

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/cluster/refusal"
	"example.com/accrete/internal/columnar"
	"example.com/accrete/internal/schema"
)

func (r *Rows) parseColumns() (t *accrete.Table, err error) {
	if t, r.Notes, err = columnar.Decode(r.Data, MaxCells); err != nil {
		return nil, refusal.Malformed("%v", err)
	}
	t.Decimal, t.DateOrder = cmp.Or(r.Decimal, t.Decimal), cmp.Or(r.DateOrder, t.DateOrder)
	return t, nil
}

// content returns what a repeat of the request must have too, given its rows. The Python client types its
// labels by what the model knows of them, so a repeat may have other bytes.
func (r *Rows) content(t *accrete.Table) []byte {
	if r.Format != columnar.MediaType || r.Key == "" {
		return r.Data
	}
	content, _ := binary.Append(nil, binary.LittleEndian, schema.HashRows(t)) // both are of fixed size
	content, _ = binary.Append(content, binary.LittleEndian, t.Weights)
	return content
}

// KeepLines is the advice for a body of one line. Most examples of curl use -d, which joins a file's lines.
const KeepLines = "curl's -d @FILE strips a file's line breaks, so send it with --data-binary @FILE"

// IsOneLine reports whether the body is text, other than JSON, with no line break.
func (r *Rows) IsOneLine() bool {
	text := bytes.TrimLeft(r.Data, " \t\ufeff")
	return len(text) > 0 && text[0] != '{' && text[0] != '[' && !bytes.ContainsAny(text, "\n\r\x00") && utf8.Valid(text)
}

// unreadable explains a body that could not be parsed.
func (r *Rows) unreadable(err error) error {
	if r.IsOneLine() {
		return refusal.Malformed("%v. The body has no line break: %s", err, KeepLines)
	}
	return refusal.Malformed("%v", err)
}

// checkHeader refuses a table of no rows whose header has swallowed them.
func (r *Rows) checkHeader(model *accrete.Model, t *accrete.Table) error {
	if t.Len() > 0 || !r.IsOneLine() || !holdsRows(r.Data, t, model.Columns()) {
		return nil
	}
	return refusal.Malformed("the body has no line break, so it is a header with no rows; %s, "+
		"or end the line if it is only a header", KeepLines)
}

// holdsRows reports whether a header has a name twice, a value for a name, or one of a model's
// names with a cell joined to it.
func holdsRows(line []byte, t *accrete.Table, known []accrete.ColumnInfo) bool {
	absent := map[string]bool{}
	for _, c := range known {
		absent[cell.NameKey(c.Name)] = true
	}
	var strangers []string
	for _, c := range t.Columns {
		if key := cell.NameKey(c.Name); absent[key] {
			delete(absent, key)
		} else if isValue(c.Name) {
			return true
		} else {
			strangers = append(strangers, key)
		}
	}
	// The header's last name is the first that the model lacks, unless it has new columns.
	for name := range absent {
		if len(strangers) > 0 && name != "" && strings.HasPrefix(strangers[0], name) {
			return true
		}
	}
	names := slices.DeleteFunc(strings.Split(string(line), string(t.Delimiter)), cell.Blank)
	slices.Sort(names)
	return len(slices.Compact(names)) < len(names) // the reader has renamed them
}

var sparseCell = regexp.MustCompile(`\s\d+:-?\d`) // as libsvm has them

func isValue(text string) bool {
	_, _, _, isAmount := cell.Amount(text, false)
	_, isTime := cell.Time(text, false)
	return isAmount || isTime || sparseCell.MatchString(text)
}
