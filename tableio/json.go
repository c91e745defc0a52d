package tableio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

var (
	errDeepJSON = fmt.Errorf("the JSON is nested more than %d deep, which is the limit; flatten it", maxDepth)
	errCutJSON  = errors.New("the JSON ends in the middle of a value; complete it or remove it")
)

// A jsonReader flattens JSON as it scans it. Unlike encoding/json it keeps the
// order of keys, bounds a value before buffering it, and accepts the NaN and
// Infinity that Python writes.
type jsonReader struct {
	*grid
	in    *input
	line  int
	path  []byte
	start int64 // where the current row starts, or -1 between rows

	nested bool // some row has a part that is not a plain value
	total  int
}

// startsLikeJSON tells JSON from a header such as [id],[name] or {x},{y}.
func startsLikeJSON(in *input) bool {
	defer in.mark()()
	r := &jsonReader{in: in, start: -1}
	first, err := r.peek()
	if err != nil || first != '{' && first != '[' {
		return false
	}
	in.pos++
	second, err := r.peek()
	if first == '{' {
		return errors.Is(err, io.EOF) || strings.IndexByte(`"'}`, second) >= 0
	}
	return errors.Is(err, io.EOF) || strings.IndexByte(`{["]-`, second) >= 0 || isDigit(second)
}

// readJSON reads a series of rows and of arrays of rows, which covers both JSON
// Lines and JSON.
func (j *job) readJSON(in *input) error {
	r := &jsonReader{grid: j.newGrid(), in: in, line: 1, start: -1}
	in.onIdle = r.cut
	r.reserve(likelyKeys(in.rest()))
	_, err := r.peek()
	if errors.Is(err, io.EOF) {
		return errEmpty
	}
	listed := false
	for ; err == nil; _, err = r.peek() {
		if r.atListOfRows() {
			listed, err = true, r.elements(']', func(int) error { return r.readRow() })
		} else {
			err = r.readRow()
		}
		if errors.Is(err, io.EOF) {
			err = errCutJSON
		}
		if err != nil {
			return atLine(r.line, err)
		}
	}
	if !errors.Is(err, io.EOF) {
		return atLine(r.line, err)
	}
	if r.total == 1 && r.nested && !listed {
		j.note("the whole input is one JSON object, so it is one row; for more rows, give an array of objects or one object per line")
	}
	return r.finish()
}

// likelyKeys guesses how many columns some rows have, from the first.
func likelyKeys(text []byte) int {
	first, _, _ := bytes.Cut(text[:min(len(text), 4096)], []byte{'}'})
	return bytes.Count(first, []byte{':'})
}

// atListOfRows tells [{...}, ...] and [[...], ...] from the single row [1, 2].
func (r *jsonReader) atListOfRows() bool {
	if r.in.rest()[0] != '[' {
		return false
	}
	for i := 1; r.in.need(i+1) == nil; i++ {
		if c := r.in.rest()[i]; c > ' ' {
			return c == '{' || c == '[' || c == ']'
		}
	}
	return false
}

func (r *jsonReader) readRow() error {
	c, err := r.peek()
	if err != nil {
		return err
	}
	if c != '{' && c != '[' {
		return r.unexpected("an object for each row")
	}
	line := r.line
	r.start = r.in.offset()
	if err := r.readValue(0); err != nil {
		return err
	}
	r.start = -1
	r.total++
	return r.addRow(line, 1)
}

func (r *jsonReader) readValue(depth int) error {
	c, err := r.peek()
	if err != nil {
		return err
	}
	if c != '{' && c != '[' {
		return r.readLeaf(c)
	}
	if depth >= maxDepth {
		return errDeepJSON
	}
	r.nested = r.nested || depth > 0
	parent := len(r.path)
	defer func() { r.path = r.path[:parent] }()
	return r.elements(c+2, func(i int) error { // in ASCII, c+2 closes c
		if r.path = r.path[:parent]; depth > 0 {
			r.path = append(r.path, '.')
		}
		if c == '[' {
			r.path = strconv.AppendInt(r.path, int64(i), 10)
		} else if err := r.readKey(); err != nil {
			return err
		}
		return r.readValue(depth + 1)
	})
}

// elements calls read for each element of the object or array that starts here.
func (r *jsonReader) elements(closer byte, read func(i int) error) error {
	r.in.pos++
	for i := 0; ; i++ {
		c, err := r.peek()
		switch {
		case err != nil:
			return err
		case c == closer:
			r.in.pos++
			return nil
		case i > 0 && c != ',':
			return r.unexpected("a comma or " + string(closer))
		case i > 0:
			r.in.pos++
		}
		if err := read(i); err != nil {
			return err
		}
	}
}

func (r *jsonReader) readKey() error {
	if err := r.expect('"', "a name in double quotes"); err != nil {
		return err
	}
	key, err := r.readString()
	if err != nil {
		return err
	}
	r.path = append(r.path, key...)
	if err := r.expect(':', "a colon"); err != nil {
		return err
	}
	r.in.pos++
	return nil
}

func (r *jsonReader) readLeaf(first byte) (err error) {
	var v value
	if first == '"' {
		var text []byte
		text, err = r.readString()
		v = textValue(string(text))
	} else {
		v, err = r.readLiteral()
	}
	if err != nil {
		return err
	}
	column, err := r.columnAt(r.path, numberKind)
	if err == nil && len(r.row) >= 2*maxColumns {
		err = errManyColumns // by repeating keys
	}
	r.put(column, v)
	return err
}
