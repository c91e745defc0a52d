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

func (p *position) advance(mark *bookmark, t *Table) {
	if mark.rows == 0 && t.Len() > 0 {
		p.marks = append(p.marks[max(0, len(p.marks)+1-maxBookmarks):], mark)
	}
	for _, hash := range hashRows(t) {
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
		c := &t.Columns[j]
		name := cell.Hash(cell.FoldName(c.Name))
		for i := range hashes {
			if hash, ok := hashCell(c, i); ok && (hash != 0 || !t.Sparse) {
				hashes[i] += cell.Mix(name ^ hash)
			}
		}
	}
	return hashes
}

// skipLearned returns the bookmark at which source continues, having read past
// the rows before it.
func (r *learnRun) skipLearned(ctx context.Context, source *lookahead) (*bookmark, error) {
	if !r.opts.Resume {
		return new(bookmark), nil
	}
	mark, err := r.recognise(ctx, source)
	if err != nil {
		return nil, err
	}
	const remedy = "restore the input as it was, or leave out --resume to learn all of it as new"
	var read bookmark
	for prefix := ""; read.rows < mark.rows; {
		t, err := source.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("%sthe input ends after %d rows, but the model has learned %d of it; %s", prefix, read.rows, mark.rows, remedy)
		}
		if err != nil {
			return nil, err
		}
		if wanted := int(mark.rows - read.rows); t.Len() > wanted {
			source.ahead = slices.Insert(source.ahead, 0, t.Slice(wanted, t.Len()))
			t = t.Slice(0, wanted)
		}
		for _, hash := range hashRows(t) {
			read.add(hash)
		}
		if prefix = t.prefix(); read.rows == mark.rows && read.all != mark.all {
			return nil, fmt.Errorf("%sthe input begins like one that the model has learned, but its first %d rows have changed; %s", prefix, mark.rows, remedy)
		}
		r.progress.Skipped += int64(t.Len())
		if err := r.report(t, nil); err != nil {
			return nil, err
		}
	}
	return mark, nil
}

// recognise returns the latest bookmark that source begins like, or a new one. It
// waits for no more rows than it needs, in case the source is a slow pipe.
func (r *learnRun) recognise(ctx context.Context, source *lookahead) (*bookmark, error) {
	r.model.turn.Lock()
	candidates := slices.DeleteFunc(slices.Clone(r.model.position.marks), func(mark *bookmark) bool { return r.claimed[mark] })
	r.model.turn.Unlock()

	var read bookmark
	undecided := func(mark *bookmark) bool { return read.rows < min(mark.rows, openingRows) }
	differs := func(mark *bookmark) bool {
		return read.first != mark.first || read.rows == min(mark.rows, openingRows) && read.opening != mark.opening
	}
	for i := 0; slices.ContainsFunc(candidates, undecided); i++ {
		t, err := source.peek(ctx, i)
		if errors.Is(err, io.EOF) {
			candidates = slices.DeleteFunc(candidates, undecided)
			break
		}
		if err != nil {
			return nil, err
		}
		for _, hash := range hashRows(t.Slice(0, min(t.Len(), openingRows))) {
			read.add(hash)
			candidates = slices.DeleteFunc(candidates, differs)
		}
	}
	if len(candidates) == 0 {
		return new(bookmark), nil
	}
	return candidates[len(candidates)-1], nil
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
