package tableio

import (
	"encoding/csv"
	"fmt"
	"io"

	"example.com/accrete"
)

func (o Options) check() error {
	if o.Format != "" && o.Format != "csv" {
		return fmt.Errorf("unknown format %q; use csv", o.Format)
	}
	return nil
}

func (j *job) decode() error {
	in := csv.NewReader(j.stream)
	names, err := in.Read()
	if err == io.EOF {
		return errEmpty
	}
	for first := true; err == nil; first = false {
		t := &accrete.Table{Columns: make([]accrete.Column, len(names))}
		for i, name := range names {
			t.Columns[i].Name = unguard(name)
		}
		for j.whole || t.Len() < 1024 {
			var row []string
			if row, err = in.Read(); err != nil {
				break
			}
			for i, s := range row {
				t.Columns[i].Text = append(t.Columns[i].Text, unguard(s))
			}
			line, _ := in.FieldPos(0)
			t.Lines = append(t.Lines, line)
		}
		if err == nil || err == io.EOF && (first || t.Len() > 0) {
			if err := j.deliver(t); err != nil {
				return err
			}
		}
	}
	if err == io.EOF {
		return nil
	}
	return err
}
