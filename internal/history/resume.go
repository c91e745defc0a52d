package history

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/schema"
	"example.com/accrete/table"
)

const (
	// A source is recognised by this many rows.
	openingRows = 64

	maxBookmarks = 1 << 14
)

// A Position records how far the model has read each of its latest sources.
type Position struct {
	marks []*Bookmark // oldest first
}

// A Bookmark holds rolling hashes of a source's first row, its opening rows and
// all the rows read.
type Bookmark struct {
	rows                int64
	first, opening, all uint64
}

func (b *Bookmark) add(rowHash uint64) {
	b.rows++
	b.all = cell.Mix(b.all + rowHash + 1)
	if b.rows == 1 {
		b.first = b.all
	}
	if b.rows <= openingRows {
		b.opening = b.all
	}
}

const bookmarkFormat = "%d-%x-%x-%x"

// String writes the bookmark for [ParseBookmark].
func (b *Bookmark) String() string {
	return fmt.Sprintf(bookmarkFormat, b.rows, b.first, b.opening, b.all)
}

// ParseBookmark reads what [Bookmark.String] wrote.
func ParseBookmark(text string) (b *Bookmark, ok bool) {
	b = new(Bookmark)
	_, err := fmt.Sscanf(text, bookmarkFormat, &b.rows, &b.first, &b.opening, &b.all)
	return b, err == nil && b.rows >= 0
}

// Advance moves a bookmark past rows, by their hashes. It is kept from when any were learned.
func (p *Position) Advance(mark *Bookmark, rowHashes []uint64, learned bool) {
	for _, hash := range rowHashes {
		mark.add(hash)
	}
	if n := len(p.marks); learned && (n == 0 || p.marks[n-1] != mark) && !slices.Contains(p.marks, mark) {
		p.keep(mark)
	}
}

func (p *Position) keep(mark *Bookmark) {
	p.marks = append(p.marks[max(0, len(p.marks)+1-maxBookmarks):], mark)
}

func (p *Position) code(c *codec.Coder) {
	codec.Slice(c, &p.marks, func(mark **Bookmark) {
		codec.Pointer(c, mark, func(b *Bookmark) {
			c.Count(&b.rows)
			c.Uint64(&b.first)
			c.Uint64(&b.opening)
			c.Uint64(&b.all)
		})
	})
}

// A Reader reads an input, of which the model may already have learned a part.
type Reader struct {
	Mark *Bookmark // for [Position.Advance] to advance
	skip Bookmark  // the part already learned

	source     table.Source
	ahead      []*table.Table // read, but not yet given out
	candidates []candidate
}

// A candidate is a bookmark with a copy of it, since another run may advance it.
type candidate struct {
	Bookmark
	original *Bookmark
}

// NewReader returns a reader that takes all of source as new.
func NewReader(source table.Source) *Reader { return &Reader{Mark: new(Bookmark), source: source} }

// Consider lets the input be resumed from any bookmark in p that is not taken. It is the
// only method of r that needs p to stand still.
func (r *Reader) Consider(p *Position, taken map[*Bookmark]bool) {
	for _, mark := range p.marks {
		if !taken[mark] {
			r.candidates = append(r.candidates, candidate{*mark, mark})
		}
	}
}

// Skip reads past the rows that the model has learned, checking that they are unchanged.
// It passes them to skipped.
func (r *Reader) Skip(ctx context.Context, skipped func(*table.Table) error) error {
	if err := r.recognise(ctx); err != nil {
		return err
	}
	const remedy = "restore the input as it was, or leave out `resume` to learn what is new in it"
	var read Bookmark
	for last := new(table.Table); read.rows < r.skip.rows; {
		t, err := r.Next(ctx)
		if errors.Is(err, io.EOF) {
			return last.Errorf("the input ends after %d rows, but the model has learned %d of it; %s",
				read.rows, r.skip.rows, remedy)
		}
		if err != nil {
			return err
		}
		if wanted := int(r.skip.rows - read.rows); t.Len() > wanted {
			r.ahead = slices.Insert(r.ahead, 0, t.Slice(wanted, t.Len()))
			t = t.Slice(0, wanted)
		}
		for _, hash := range schema.HashRows(t) {
			read.add(hash)
		}
		if last = t; read.rows == r.skip.rows && read.all != r.skip.all {
			return t.Errorf("the input begins like one that the model has learned, but its first %d rows have changed; %s",
				read.rows, remedy)
		}
		if err := skipped(t); err != nil {
			return err
		}
	}
	return nil
}

// recognise finds the latest bookmark that the input begins like. It waits for no more
// rows than it needs, in case the input is a slow pipe.
func (r *Reader) recognise(ctx context.Context) error {
	var read Bookmark
	undecided := func(c candidate) bool { return read.rows < min(c.rows, openingRows) }
	differs := func(c candidate) bool {
		return read.first != c.first || read.rows == min(c.rows, openingRows) && read.opening != c.opening
	}
	candidates := r.candidates
	for i := 0; slices.ContainsFunc(candidates, undecided); i++ {
		t, err := r.peek(ctx, i)
		if errors.Is(err, io.EOF) {
			candidates = slices.DeleteFunc(candidates, undecided)
			break
		}
		if err != nil {
			return err
		}
		for _, hash := range schema.HashRows(t.Slice(0, min(t.Len(), openingRows))) {
			read.add(hash)
			candidates = slices.DeleteFunc(candidates, differs)
		}
	}
	if n := len(candidates); n > 0 {
		r.Mark, r.skip = candidates[n-1].original, candidates[n-1].Bookmark
	}
	return nil
}

// Next implements [table.Source].
func (r *Reader) Next(ctx context.Context) (*table.Table, error) {
	t, err := r.peek(ctx, 0)
	if err == nil {
		r.ahead[0], r.ahead = nil, r.ahead[1:]
	}
	return t, err
}

// peek returns the table that follows the next i, which must have been peeked at.
func (r *Reader) peek(ctx context.Context, i int) (*table.Table, error) {
	if i == len(r.ahead) {
		t, err := r.source.Next(ctx)
		if err == nil {
			err = t.Check()
		}
		if err != nil {
			return nil, err
		}
		r.ahead = append(r.ahead, t)
	}
	return r.ahead[i], nil
}
