package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/internal/stored"
	"example.com/accrete/internal/cluster/refusal"
	"example.com/accrete/internal/spill"
)

const (
	draftBytes = 16 << 20 // of tables in memory; the rest wait on disk

	// A node that is not the model's home sends so many pieces before it waits for them.
	piecesAhead = 64

	pieceTimeout = 10 * time.Minute // a slow learner may take minutes over one
)

// A Draft learns an input of any size on a copy of a model, so that a fault in its last row, or
// a client that goes away, changes nothing. Its methods are called in the order that they have here.
//
// The copy then takes the model's place, in one entry of the log. That would wrong any follower or
// other shard, and lose any rows that came meanwhile, so in those cases the input's tables go
// through the log, as pieces that the model learns to the same effect.
type Draft struct {
	node   *Node
	target *Model     // nil until a new one is created
	def    definition // of that

	model    *accrete.Model
	position uint64 // in the log, of the state that was copied
	again    bool
	learned  int64

	pieces      spill.Queue[draftPiece]
	total, sent atomic.Int64 // pieces
}

type draftPiece struct {
	Table *accrete.Table
	Piece *accrete.Piece
}

// NewDraft returns a draft of a model that does not exist until it is committed.
func (n *Node) NewDraft(ctx context.Context, name string, plan Plan) (*Draft, error) {
	def, err := n.define(ctx, name, plan)
	if err != nil {
		return nil, err
	}
	if _, err := n.Model(ctx, name); !errors.Is(err, refusal.ErrNotFound) {
		return nil, cmp.Or(err, errTaken(name))
	}
	return &Draft{node: n, def: def}, nil
}

func errTaken(name string) error {
	return refusal.Conflict("there is already a model called %q; choose another name, or teach that one", name)
}

// Draft returns a draft of the model.
func (m *Model) Draft() (*Draft, error) {
	return &Draft{node: m.node, target: m, def: m.def}, m.def.checkTakesRows()
}

// Open returns the copy, for the caller to read.
func (d *Draft) Open(ctx context.Context) (_ *accrete.Model, err error) {
	if d.target == nil {
		d.model, err = d.node.newModel(&d.def, 0)
	} else {
		d.model, d.position, err = d.target.copyAnywhere(ctx)
	}
	return d.model, err
}

// Learn is [accrete.Model.LearnFrom] for the copy.
func (d *Draft) Learn(ctx context.Context, opts accrete.LearnOptions, source accrete.Source) (accrete.Progress, error) {
	d.pieces.Budget = draftBytes
	opts.OnPiece = func(t *accrete.Table, piece *accrete.Piece) error {
		if _, err := d.def.keyColumn(t); err != nil || t.Len() == 0 {
			return err
		}
		d.total.Add(1)
		return d.pieces.Push(draftPiece{t, piece}, spill.Size(t))
	}
	done, err := d.model.LearnFrom(ctx, opts, source)
	d.again, d.learned = opts.Again, done.Rows
	return done, err
}

// Commit has the model learn what the copy has. Once begun, it goes on though ctx is done.
func (d *Draft) Commit(ctx context.Context) error {
	if err := ctx.Err(); err != nil || d.learned == 0 {
		return err
	}
	if d.target != nil {
		return d.store(d.node.life)
	}
	ctx, cancel := context.WithTimeout(d.node.life, jet.TransferTimeout)
	defer cancel()
	m, created, err := d.node.Create(ctx, d.def.Name, d.def.Plan)
	if err != nil || !created {
		return cmp.Or(err, errTaken(d.def.Name))
	}
	d.target = m
	if err = d.store(d.node.life); err != nil && d.sent.Load() == 0 {
		ctx, cancel := context.WithTimeout(d.node.life, jet.TransferTimeout)
		defer cancel()
		_ = m.Delete(ctx) // or else it is there to see, and empty
	}
	return err
}

func (d *Draft) store(ctx context.Context) error {
	m := d.target
	if !m.IsMerged() && len(d.node.readersOf(m.def.Log)) == 1 {
		err := d.swap(ctx)
		if !errors.Is(err, errOvertaken) && !errors.Is(err, ErrNotHome) && !errors.Is(err, refusal.ErrTooLarge) {
			return err
		}
	}
	for key, rows := jet.NewID(), 0; d.pieces.Len() > 0; {
		next, err := d.pieces.Pop()
		if err == nil {
			next.Piece.Last = d.pieces.Len() == 0
			err = d.send(ctx, next, key+strconv.FormatInt(d.sent.Load(), 10))
		}
		if err != nil && rows == 0 {
			return err
		} else if err != nil {
			return fmt.Errorf("only the first %d rows were stored (%v); send the file again, and those are skipped", rows, err)
		}
		d.sent.Add(1)
		rows += next.Table.Len()
	}
	ctx, cancel := context.WithTimeout(ctx, jet.TransferTimeout)
	defer cancel()
	_ = m.MergeNow(ctx) // the rows are safe, and the model's status tells of a merge that fails
	return nil
}

func (d *Draft) swap(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, jet.TransferTimeout)
	defer cancel()
	e := d.target.newEntry(opRestore, "", nil)
	e.After, e.Continues = &d.position, true
	if e.data, err = encodeModel(d.model); err == nil {
		_, err = d.target.submit(ctx, e)
	}
	return err
}

// send stores one piece. Its key makes it safe to try again.
func (d *Draft) send(ctx context.Context, p draftPiece, key string) error {
	ctx, cancel := context.WithTimeout(ctx, pieceTimeout)
	defer cancel()
	m := d.target
	e, err := m.tableEntry(d.model, p.Table, &Rows{Again: d.again, KeepOrder: true})
	if err != nil {
		return err
	}
	e.Key, e.Piece = stored.Hash(key), p.Piece
	return jet.Retry(ctx, func() error {
		_, err := m.submit(ctx, e)
		if errors.Is(err, ErrNotHome) {
			if err = m.append(ctx, e); err == nil && (p.Piece.Last || (d.sent.Load()+1)%piecesAhead == 0) {
				err = m.node.flush(ctx, &m.def, nil)
			}
		}
		if errors.Is(err, refusal.ErrBusy) {
			return errors.New(err.Error()) // as it passes
		}
		return err
	})
}

// Stored returns how far Commit has got, from 0 to 1. It may be called at any time.
func (d *Draft) Stored() float64 { return float64(d.sent.Load()) / float64(max(1, d.total.Load())) }

// Close removes any temporary file.
func (d *Draft) Close() { d.pieces.Close() }

// copyAnywhere returns a model of the caller's own, with every row acknowledged so far, and its
// position in the log. Away from the model's home, that takes a checkpoint.
func (m *Model) copyAnywhere(ctx context.Context) (model *accrete.Model, position uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, jet.TransferTimeout)
	defer cancel()
	now, err := m.copyNow(ctx)
	if err == nil && m.IsMerged() {
		now.Model, err = now.Clone()
	}
	if !errors.Is(err, ErrNotHome) {
		return now.Model, now.Position, err
	}
	if err := m.node.flush(ctx, &m.def, nil); err != nil {
		return nil, 0, err
	}
	err = jet.Retry(ctx, func() error { // a later checkpoint may have replaced it
		record := m.node.store.shards.Get(shardKey(m.def.ID, 0))
		checkpoint, err := m.node.files.Get(ctx, record.File)
		if err == nil {
			checkpoint, _, err = splitCheckpoint(checkpoint)
		}
		if position = record.Position; err == nil {
			model, err = decodeModel(checkpoint, m.node.config.Kinds)
		}
		return err
	})
	return model, position, err
}

// AnsweringCopy is [Model.Answering] on any node, for long work: what it returns stays as it is.
func (m *Model) AnsweringCopy(ctx context.Context) (*accrete.Model, error) {
	if m.IsMerged() || m.pinned().ID != "" {
		served, err := m.Answering(ctx, "")
		return served.Model, err
	}
	model, _, err := m.copyAnywhere(ctx)
	return model, err
}
