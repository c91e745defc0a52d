package tableio

import (
	"strconv"
	"strings"

	"example.com/accrete/internal/cell"
)

// A nameSet makes the names of a table's columns distinct, and bounds them.
type nameSet struct {
	job   *job
	uses  map[string]int
	bytes int
}

// add returns the name of the next column, given what the file calls it.
func (s *nameSet) add(name string) (string, error) {
	if s.uses == nil {
		s.uses = map[string]int{}
	}
	if name == "" {
		name = "column" + strconv.Itoa(len(s.uses)+1)
	}
	unique := name
	for s.uses[unique] > 0 {
		s.uses[name]++
		unique = name + "_" + strconv.Itoa(s.uses[name])
	}
	if unique != name {
		s.job.note("more than one column is named %.60q, so the second is called %.60q", name, unique)
	}
	s.uses[unique] = 1
	if len(s.uses) > maxColumns {
		return "", errManyColumns
	}
	if s.bytes += len(unique); s.bytes > maxNameBytes {
		return "", errLongNames
	}
	return unique, nil
}

// headerName returns the name that a header's cell gives to column i.
func (j *job) headerName(header []string, i int) string {
	switch {
	case j.opts.NoHeader:
		return strconv.Itoa(i)
	case i >= len(header):
		return ""
	}
	return unguard(cell.Trim(strings.ReplaceAll(header[i], "\r\n", "\n")))
}
