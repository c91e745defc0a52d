package accrete

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
)

const (
	// A source is recognised by this many rows.
	openingRows = 64

	maxBookmarks = 1 << 14
)

// A position records how far the model has read each of its latest sources.
type position struct {
	marks []*bookmark // oldest first
}

// A bookmark holds rolling hashes of a source's first row, its opening rows and
// all the rows read.
type bookmark struct {
	rows                int64
	first, opening, all uint64
}

func (p *position) advance(mark *bookmark, rowHashes []uint64) {
	if mark.rows == 0 && len(rowHashes) > 0 {
		p.marks = append(p.marks[max(0, len(p.marks)+1-maxBookmarks):], mark)
	}
	for _, hash := range rowHashes {
		mark.add(hash)
	}
}

func (b *bookmark) add(rowHash uint64) {
	b.rows++
	b.all = cell.Mix(b.all + rowHash + 1)
	if b.rows == 1 {
		b.first = b.all
	}
	if b.rows <= openingRows {
		b.opening = b.all
	}
}

// hashRows hashes what each row says, leaving out what depends on the rows around
// it: the order of the columns, and cells that a table might omit.
func hashRows(t *Table) []uint64 {
	hashes := make([]uint64, t.Len())
	for j := range t.Columns {
		addHashes(hashes, &t.Columns[j], cell.Hash(cell.FoldName(t.Columns[j].Name)), t.Sparse)
	}
	return hashes
}

// hashRows is the function of that name for a table being learned, reusing dst.
func (b *binding) hashRows(dst []uint64) []uint64 {
	dst = resize(dst, b.table.Len())
	clear(dst)
	for i := range b.fields {
		addHashes(dst, b.fields[i].cells, b.fields[i].column.hash, b.table.Sparse)
	}
	return dst
}

func addHashes(rows []uint64, c *Column, name uint64, sparse bool) {
	for i := range rows {
		if hash, ok := hashCell(c, i); ok && (hash != 0 || !sparse) {
			rows[i] += cell.Mix(name ^ hash)
		}
	}
}

// skip reads past the rows that mark covers, checking that they are unchanged.
func (r *learnRun) skip(ctx context.Context, source *lookahead, mark bookmark) error {
	const remedy = "restore the input as it was, or leave out `resume` to learn all of it as new"
	var read bookmark
	for prefix := ""; read.rows < mark.rows; {
		t, err := source.Next(ctx)
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("%sthe input ends after %d rows, but the model has learned %d of it; %s", prefix, read.rows, mark.rows, remedy)
		}
		if err != nil {
			return err
		}
		if wanted := int(mark.rows - read.rows); t.Len() > wanted {
			source.ahead = slices.Insert(source.ahead, 0, t.Slice(wanted, t.Len()))
			t = t.Slice(0, wanted)
		}
		for _, hash := range hashRows(t) {
			read.add(hash)
		}
		if prefix = t.prefix(); read.rows == mark.rows && read.all != mark.all {
			return fmt.Errorf("%sthe input begins like one that the model has learned, but its first %d rows have changed; %s", prefix, mark.rows, remedy)
		}
		r.progress.Skipped += int64(t.Len())
		if err := r.report(t, nil); err != nil {
			return err
		}
	}
	return nil
}

// A candidate is a bookmark with a copy of it, since another run may advance it.
type candidate struct {
	bookmark
	original *bookmark
}

// candidates returns the bookmarks that a source may be resumed from.
func (r *learnRun) candidates() []candidate {
	if !r.opts.Resume {
		return nil
	}
	r.model.turn.Lock()
	defer r.model.turn.Unlock()
	var all []candidate
	for _, mark := range r.model.position.marks {
		if !r.claimed[mark] {
			all = append(all, candidate{*mark, mark})
		}
	}
	return all
}

// recognise returns the latest bookmark that source begins like, or a new one, and
// its present value. It waits for no more rows than it needs, in case the source
// is a slow pipe.
func (r *learnRun) recognise(ctx context.Context, source *lookahead) (*bookmark, bookmark, error) {
	var read bookmark
	undecided := func(c candidate) bool { return read.rows < min(c.rows, openingRows) }
	differs := func(c candidate) bool {
		return read.first != c.first || read.rows == min(c.rows, openingRows) && read.opening != c.opening
	}
	candidates := r.candidates()
	for i := 0; slices.ContainsFunc(candidates, undecided); i++ {
		t, err := source.peek(ctx, i)
		if errors.Is(err, io.EOF) {
			candidates = slices.DeleteFunc(candidates, undecided)
			break
		}
		if err != nil {
			return nil, bookmark{}, err
		}
		for _, hash := range hashRows(t.Slice(0, min(t.Len(), openingRows))) {
			read.add(hash)
			candidates = slices.DeleteFunc(candidates, differs)
		}
	}
	if len(candidates) == 0 {
		return new(bookmark), bookmark{}, nil
	}
	latest := candidates[len(candidates)-1]
	return latest.original, latest.bookmark, nil
}

func (p *position) code(c *codec.Coder) {
	c.Version(1)
	codec.Slice(c, &p.marks, func(mark **bookmark) {
		codec.Pointer(c, mark, func(b *bookmark) {
			c.Count(&b.rows)
			c.Uint64(&b.first)
			c.Uint64(&b.opening)
			c.Uint64(&b.all)
		})
	})
}
