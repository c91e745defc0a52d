package tableio

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"example.com/accrete/internal/cell"
)

// sheetColumns is the width of a sheet, whose last column is XFD.
const sheetColumns = 16384

// A sheetReader streams one sheet. Spreadsheet libraries either load all of it
// or lose the types and styles that tell a date from a number.
type sheetReader struct {
	*grid
	book   *workbook
	part   *xmlPart
	line   int
	header []string
	placed map[int]int // from a column of the sheet to one of the grid
}

// A sheetRow holds the cells that are not blank, by their column in the sheet.
type sheetRow struct {
	line   int
	fields []field
	bytes  int
}

func (j *job) readXLSX(data *io.SectionReader) error {
	book, err := j.openWorkbook(data)
	if err != nil {
		return err
	}
	if j.opts.Sheet != "" {
		i := slices.IndexFunc(book.sheets, func(s sheetEntry) bool { return cell.SameName(s.name, j.opts.Sheet) })
		if i < 0 {
			return fmt.Errorf("there is no sheet %q; choose one of %s", j.opts.Sheet, book.sheetNames())
		}
		return book.readSheet(book.sheets[i])
	}
	for _, sheet := range book.sheets {
		if sheet.hidden {
			continue
		}
		if err := book.readSheet(sheet); !errors.Is(err, errEmpty) {
			return err
		}
	}
	return errEmpty
}

func (b *workbook) readSheet(sheet sheetEntry) (err error) {
	file := b.files[partKey(sheet.part)]
	if file == nil {
		return damaged("the workbook", fmt.Errorf("it lacks sheet %q", sheet.name))
	}
	r := &sheetReader{grid: b.job.newGrid(), book: b, placed: map[int]int{}}
	if r.part, err = b.job.openPart(file, maxSheetBytes); err != nil {
		return err
	}
	rows, err := r.readHeader()
	if err != nil {
		return err
	}
	if len(b.sheets) > 1 && b.job.opts.Sheet == "" {
		b.job.note("read only sheet %q of %s; use --sheet for another", sheet.name, b.sheetNames())
	}
	for _, row := range rows {
		if err := r.store(row); err != nil {
			return err
		}
	}
	var row sheetRow
	for r.nextRow(&row) {
		if err := r.store(row); err != nil {
			return err
		}
	}
	if r.part.err != nil {
		return atLine(r.line, r.part.err)
	}
	return r.finish()
}

// readHeader adds the columns, and returns the rows that it had to look at.
func (r *sheetReader) readHeader() ([]sheetRow, error) {
	var rows []sheetRow
	var row sheetRow
	for size := 0; len(rows) < sampleRows && size < tableBytes && r.nextRow(&row); row.fields = nil {
		rows, size = append(rows, row), size+row.bytes
	}
	if r.part.err != nil {
		return nil, atLine(r.line, r.part.err)
	}
	if len(rows) == 0 {
		return nil, errEmpty
	}
	l := r.findLayout(rows)
	r.job.noteHeader(l)
	rows = rows[l.titles:]
	var used []int
	for _, row := range rows {
		for _, f := range row.fields {
			used = append(used, f.column)
		}
	}
	slices.Sort(used)
	if !r.job.opts.NoHeader {
		r.header, rows = rows[0].cells(0, used[len(used)-1]+1), rows[1:]
	}
	for _, column := range slices.Compact(used) {
		if _, err := r.place(column); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// findLayout studies the rows as if the empty columns on their left were not there.
func (r *sheetReader) findLayout(rows []sheetRow) layout {
	left, right := sheetColumns, 0
	for _, row := range rows {
		for _, f := range row.fields {
			left, right = min(left, f.column), max(right, f.column+1)
		}
	}
	s := r.job.newSurvey()
	for i, row := range rows {
		s.gap = i > 0 && row.line > rows[i-1].line+1
		s.add(row.line, row.cells(left, right))
	}
	return s.layout()
}

func (row sheetRow) cells(left, right int) []string {
	cells := make([]string, right-left)
	for _, f := range row.fields {
		cells[f.column-left] = f.String()
	}
	return cells
}

// place returns the grid's column for one of the sheet's, adding it if it is new.
func (r *sheetReader) place(column int) (i int, err error) {
	i, known := r.placed[column]
	if !known {
		i, err = r.addColumn(r.job.headerName(r.header, column), numberKind)
		r.placed[column] = i
	}
	return i, err
}

func (r *sheetReader) store(row sheetRow) error {
	for _, f := range row.fields {
		column, err := r.place(f.column)
		if err != nil {
			return err
		}
		r.put(column, f.value)
	}
	return r.addRow(row.line, 1)
}

// nextRow reads the next row that is not empty. Errors are left in r.part.
func (r *sheetReader) nextRow(row *sheetRow) bool {
	for r.part.next() {
		if r.part.tag != "row" {
			continue
		}
		r.line++
		if n, err := strconv.Atoi(r.part.attr("r")); err == nil && n > 0 {
			r.line = n
		}
		*row = sheetRow{line: r.line, fields: row.fields[:0]}
		if err := r.readCells(row); err != nil {
			r.part.err = err
		} else if len(row.fields) > 0 {
			return true
		}
	}
	return false
}

func (r *sheetReader) readCells(row *sheetRow) error {
	for p, next := r.part, 0; p.within("/row"); {
		if p.tag != "c" {
			continue
		}
		column, typ, style := columnOfReference(p.attr("r"), next), p.attr("t"), p.attr("s")
		if column >= sheetColumns || len(row.fields) >= sheetColumns {
			return damaged("the workbook", errors.New("a cell lies beyond the last column"))
		}
		next = column + 1
		v, err := r.book.cellValue(p.text("/c"), typ, style)
		if err != nil {
			return err
		}
		if row.bytes += len(v.text); row.bytes > maxRowBytes {
			return errLongRow
		}
		if v.kind != missingKind && (v.kind != textKind || cell.Trim(v.text) != "") {
			row.fields = append(row.fields, field{column, v})
		}
	}
	return r.part.err
}

// columnOfReference returns 1 for B7. A cell need not have a reference.
func columnOfReference(reference string, otherwise int) int {
	n := 0
	for _, c := range reference {
		if c < 'A' || c > 'Z' || n > sheetColumns {
			break
		}
		n = n*26 + int(c-'A') + 1
	}
	if n == 0 {
		return otherwise
	}
	return n - 1
}
