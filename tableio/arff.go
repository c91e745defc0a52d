package tableio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/phrase"
)

// An arffReader reads Weka's Attribute-Relation File Format.
type arffReader struct {
	*grid
	attributes []arffAttribute
	inData     bool
	arffScanner
}

type arffAttribute struct {
	kind    kind
	layout  string // of a date
	omitted value  // what a sparse row means by leaving it out
}

func startsLikeARFF(sample []byte) bool {
	for line := range bytes.Lines(sample) {
		s := arffScanner{rest: string(bytes.TrimSpace(line))}
		if s.more() {
			keyword, quoted := s.word(" \t")
			return !quoted && (strings.EqualFold(keyword, "@relation") || strings.EqualFold(keyword, "@attribute"))
		}
	}
	return len(sample) >= sampleBytes && bytes.HasPrefix(sample, []byte("%"))
}

func (j *job) readARFF(in *input) error {
	r := &arffReader{grid: j.newGrid()}
	in.onIdle = r.cut
	for {
		line, err := in.line()
		switch {
		case errors.Is(err, io.EOF) && !r.inData:
			return errors.New("there is no @data line; add one after the attributes")
		case errors.Is(err, io.EOF):
			return r.finish()
		case err != nil:
			return err
		}
		if r.arffScanner = (arffScanner{rest: string(line)}); !r.more() {
			continue
		}
		if r.inData {
			err = r.readRow(in.lines)
		} else {
			err = r.readDeclaration()
		}
		if r.err != nil {
			err = r.err
		}
		if err != nil {
			return atLine(in.lines, err)
		}
	}
}

func (r *arffReader) readDeclaration() error {
	switch keyword, _ := r.word(" \t%"); strings.ToLower(keyword) {
	case "@relation":
		return nil
	case "@attribute":
		return r.readAttribute()
	case "@data":
		if r.inData = true; len(r.attributes) == 0 {
			return errors.New("no attribute is declared before @data; add an @attribute line for each column")
		}
		return nil
	default:
		return fmt.Errorf("%.40q is not @relation, @attribute or @data; correct it, or start a comment with %%", keyword)
	}
}

func (r *arffReader) readAttribute() error {
	name, _ := r.word(" \t{")
	nominal := r.accept('{')
	a := arffAttribute{kind: textKind}
	if nominal {
		first, _ := r.word(",}")
		a.omitted = textValue(strings.Clone(first))
		nominal = !r.completesBoolean(first)
	} else {
		switch typ, _ := r.word(" \t%[("); strings.ToLower(typ) {
		case "numeric", "real", "integer":
			a.kind, a.omitted = numberKind, numberValue(0)
		case "date":
			pattern, _ := r.word("%")
			a = arffAttribute{timeKind, timeLayout(pattern), instantValue(0, time.Second)}
		case "string":
		default:
			return fmt.Errorf("attribute %.60q has the type %.40q; use numeric, string, date or a list of values in braces", name, typ)
		}
	}
	if r.names.bytes += len(a.layout) + len(a.omitted.text); r.names.bytes > maxNameBytes {
		return errLongNames
	}
	i, err := r.addColumn(strings.Clone(name), a.kind)
	if err != nil {
		return err
	}
	r.columns[i].Categorical = nominal
	r.attributes = append(r.attributes, a)
	return nil
}

// completesBoolean reports whether the rest of a nominal list is the opposite of
// its first value, which is how ARFF declares a boolean.
func (r *arffReader) completesBoolean(first string) bool {
	r.accept(',')
	second, _ := r.word(",}")
	a, firstOK := cell.Bool(first)
	b, secondOK := cell.Bool(second)
	return firstOK && secondOK && a != b && r.at('}')
}

func (r *arffReader) readRow(line int) (err error) {
	if r.accept('{') {
		err = r.readSparse()
	} else {
		err = r.readDense()
	}
	if err != nil || r.err != nil {
		return err
	}
	weight, err := r.readWeight()
	if err != nil {
		return err
	}
	return r.addRow(line, weight)
}

func (r *arffReader) readDense() error {
	// Weka also takes space alone between values.
	stop := ",%"
	if !strings.Contains(r.rest, ",") && len(r.attributes) > 1 {
		stop = " \t%"
	}
	for i := range r.attributes {
		separated := i > 0 && r.accept(',')
		if !separated && !r.more() || r.at('{') {
			return fmt.Errorf("the row has %s where %d are expected, and ends before attribute %.60q; write ? for a missing value",
				phrase.Counted(i, "value"), len(r.attributes), r.columns[i].Name)
		}
		r.put(i, r.readValue(i, stop))
	}
	return nil
}

func (r *arffReader) readSparse() error {
	for i, a := range r.attributes {
		r.put(i, a.omitted)
	}
	for !r.accept('}') {
		if !r.more() {
			return errors.New("the sparse row is not closed; end it with }")
		}
		word, _ := r.word(" \t,}")
		i, err := strconv.Atoi(word)
		if err != nil || i < 0 || i >= len(r.attributes) {
			return fmt.Errorf("%.40q is not the index of an attribute; use 0 to %d", word, len(r.attributes)-1)
		}
		r.row[i].value = r.readValue(i, ",}")
		r.accept(',')
	}
	return nil
}

// readValue keeps as text what does not suit its attribute, for the model to
// treat like a stray word in any other format.
func (r *arffReader) readValue(i int, stop string) value {
	word, quoted := r.word(stop)
	if word == "?" && !quoted {
		return value{}
	}
	switch a := &r.attributes[i]; a.kind {
	case numberKind:
		if v, ok := parseValue(word); ok {
			return v
		}
	case timeKind:
		if t, err := time.ParseInLocation(a.layout, word, time.UTC); err == nil {
			return timeValue(t)
		}
	}
	return textValue(strings.Clone(word))
}

// readWeight reads the end of a row.
func (r *arffReader) readWeight() (float64, error) {
	weight := 1.0
	if r.accept(','); r.accept('{') {
		word, _ := r.word("}")
		var err error
		if weight, err = strconv.ParseFloat(word, 64); err != nil || !r.accept('}') {
			return 0, fmt.Errorf("%.40q is not a weight; write a number in braces, such as {2}", word)
		}
	}
	if r.more() {
		return 0, fmt.Errorf("the row goes on with %.20q after its %s; put quotes around any value that contains a comma",
			r.rest, phrase.Counted(len(r.attributes), "value"))
	}
	return weight, nil
}
