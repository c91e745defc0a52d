package tableio

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/fault"
)

const (
	sheetColumns   = 16384 // the last is XFD
	maxSheetsTried = 32
)

// A sheetReader streams one sheet. Spreadsheet libraries either load all of it
// or lose the types and styles that tell a date from a number.
type sheetReader struct {
	*grid
	book   *workbook
	part   *xmlPart
	line   int
	first  []sheetRow // read ahead, to find the layout
	layout layout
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
	sheet, err := book.chooseSheet()
	if err != nil {
		return err
	}
	r, err := book.openSheet(sheet)
	if err != nil {
		return err
	}
	if len(r.first) == 0 {
		return fmt.Errorf("sheet %q: %w", sheet.name, errEmpty)
	}
	if len(book.sheets) > 1 && j.opts.Sheet == "" {
		j.note("read only sheet %q of %s; use `sheet` for another", sheet.name, book.sheetNames())
	}
	return r.read()
}

// chooseSheet passes over cover pages and notes, to the first visible sheet that
// has an expected column, or else a table, or else anything.
func (b *workbook) chooseSheet() (sheetEntry, error) {
	if name := b.job.opts.Sheet; name != "" {
		i := slices.IndexFunc(b.sheets, func(s sheetEntry) bool { return cell.SameName(s.name, name) })
		if i < 0 {
			return sheetEntry{}, fmt.Errorf("there is no sheet %q; choose one of %s", name, b.sheetNames())
		}
		return b.sheets[i], nil
	}
	best, bestRank := b.sheets[0], 0
	for _, sheet := range b.sheets[:min(len(b.sheets), maxSheetsTried)] {
		if sheet.hidden || len(b.sheets) == 1 {
			continue
		}
		r, err := b.openSheet(sheet)
		if err != nil {
			return sheet, err
		}
		isTable := r.layout.filled > 1 && r.layout.rows > 0
		if r.layout.hits > 0 || isTable && len(b.job.opts.Expect) == 0 {
			return sheet, nil
		}
		if rank := tally(len(r.first) > 0, isTable); rank > bestRank {
			best, bestRank = sheet, rank
		}
	}
	return best, nil
}

// openSheet reads enough rows to find the header.
func (b *workbook) openSheet(sheet sheetEntry) (_ *sheetReader, err error) {
	file := b.files[partKey(sheet.part)]
	if file == nil {
		return nil, fault.Damaged("the workbook", fmt.Errorf("it lacks sheet %q", sheet.name))
	}
	r := &sheetReader{grid: b.job.newGrid(), book: b, placed: map[int]int{}}
	if r.part, err = b.job.openPart(file, maxSheetBytes); err != nil {
		return nil, err
	}
	var row sheetRow
	for size := 0; len(r.first) < sampleRows && size < tableBytes && r.nextRow(&row); row.fields = nil {
		r.first, size = append(r.first, row), size+row.bytes
	}
	r.layout = r.findLayout(r.first)
	return r, r.failure()
}

func (r *sheetReader) failure() error {
	if r.part.err == nil {
		return nil
	}
	return fmt.Errorf("row %d: %w", max(r.line, 1), r.part.err)
}

func (r *sheetReader) read() error {
	r.job.noteHeader(r.layout)
	rows := r.first[r.layout.titles:]
	if err := r.addColumns(rows); err != nil {
		return err
	}
	if !r.job.opts.NoHeader {
		rows = rows[1:]
	}
	for _, row := range rows {
		if err := r.store(row); err != nil {
			return err
		}
	}
	for row := (sheetRow{}); r.nextRow(&row); {
		if err := r.store(row); err != nil {
			return err
		}
	}
	if err := r.failure(); err != nil {
		return err
	}
	return r.finish()
}

// addColumns adds, in the sheet's order, the columns that these rows use. The
// first of them is the header.
func (r *sheetReader) addColumns(rows []sheetRow) error {
	used := map[int]bool{}
	for _, row := range rows {
		for _, f := range row.fields {
			used[f.column] = true
		}
	}
	columns := slices.Sorted(maps.Keys(used))
	r.header = rows[0].cells(0, columns[len(columns)-1]+1)
	for _, column := range columns {
		if _, err := r.place(column); err != nil {
			return err
		}
	}
	return nil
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
			return fault.Damaged("the workbook", errors.New("a cell lies beyond the last column"))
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
