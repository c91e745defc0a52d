package tableio

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// readString returns the string that starts here, valid until the next read.
func (r *jsonReader) readString() ([]byte, error) {
	end, escaped := 1, false
	for ; ; end++ {
		if err := r.reach(end); err != nil {
			return nil, err
		}
		rest := r.in.rest()
		for end < len(rest)-1 && rest[end] > '"' && rest[end] != '\\' {
			end++
		}
		c := rest[end]
		if c == '"' {
			break
		}
		if c == '\n' {
			return nil, errors.New(`a string is not closed on this line; close it, or write its line breaks as \n`)
		}
		if c == '\\' {
			end, escaped = end+1, true
		}
	}
	quoted := r.job.mend(r.in.rest()[:end+1], r.line)
	r.in.pos += end + 1
	if !escaped {
		return quoted[1 : len(quoted)-1], nil
	}
	var text string
	if err := json.Unmarshal(quoted, &text); err != nil {
		return nil, fmt.Errorf("%w; double any backslash that is meant as text", err)
	}
	return []byte(text), nil
}

func (r *jsonReader) readLiteral() (value, error) {
	end := 0
	for ; ; end++ {
		if err := r.reach(end); err != nil {
			return value{}, err
		}
		if c := r.in.rest()[end]; c <= ' ' || c == ',' || c == '}' || c == ']' {
			break
		}
	}
	var v value
	switch word := r.in.rest()[:end]; string(word) {
	case "null":
	case "true", "false":
		v = boolValue(word[0] == 't')
	default:
		var ok bool
		if v, ok = parseValue(string(word)); !ok {
			return v, r.unexpected("a value")
		}
	}
	r.in.pos += end
	return v, nil
}

// reach waits for byte i of what is left, unless that makes the row too long.
func (r *jsonReader) reach(i int) error {
	if i < len(r.in.rest()) {
		return nil
	}
	if r.start >= 0 && r.in.offset()+int64(i)-r.start > maxRowBytes {
		return errLongRow
	}
	return r.in.need(i + 1)
}

// peek skips space and comments, and returns the next byte without consuming it.
func (r *jsonReader) peek() (byte, error) {
	for previous := byte(0); ; r.in.pos++ {
		if err := r.reach(0); err != nil {
			return 0, err
		}
		c := r.in.rest()[0]
		switch {
		case c == '\r', c == '\n' && previous != '\r':
			r.line++
		case c == ' ', c == '\t', c == '\n':
		case (c == '#' || c == '/' || c == '`') && (!r.in.holding || r.line <= maxTitles):
			if err := r.skipComment(); err != nil {
				return 0, err
			}
		case c == byteOrderMark[0] && r.in.need(3) == nil && bytes.HasPrefix(r.in.rest(), []byte(byteOrderMark)):
			r.in.pos += len(byteOrderMark) - 1
		default:
			return c, nil
		}
		previous = c
	}
}

// skipComment moves to the last byte of a line that starts with # or //, or is
// a Markdown fence.
func (r *jsonReader) skipComment() error {
	size, err := r.in.lineSize()
	if err != nil {
		return err
	}
	if line := r.in.rest()[:size]; line[0] != '#' && !bytes.HasPrefix(line, []byte("//")) && !bytes.HasPrefix(line, []byte("```")) {
		return r.unexpected("a value")
	}
	r.in.pos += size - 1
	return nil
}

func (r *jsonReader) expect(want byte, what string) error {
	c, err := r.peek()
	if err == nil && c != want {
		return r.unexpected(what)
	}
	return err
}

func (r *jsonReader) unexpected(want string) error {
	rest := r.in.rest()
	return fmt.Errorf("JSON needs %s, but has %.20q; correct it, or name another format with `format`", want, rest[:breakIndex(rest)])
}
