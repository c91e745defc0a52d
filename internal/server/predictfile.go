package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/danielgtaylor/huma/v2"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/internal/spill"
	"example.com/accrete/tableio"
)

// QuestionRequest is what a request for a file of answers may say.
type QuestionRequest struct {
	Named
	FileRequest
	Watched
	Level     float64   `query:"level" doc:"The share that intervals cover; the model's own by default"`
	Quantiles []float64 `query:"quantiles" doc:"Rising shares, as in 0.1,0.5,0.9, which add q0.1, q0.5 and q0.9"`

	LikeFile   bool `query:"like_file" doc:"Answer with the file's delimiter and decimal mark, if it is delimited text"`
	Semicolons bool `query:"semicolons" doc:"Otherwise, answer with semicolons and decimal commas"`
}

func (in *QuestionRequest) query() accrete.Query {
	return accrete.Query{
		Level: in.Level, Quantiles: in.Quantiles,
		Strict: in.Strict, Accept: in.Accept, Decimal: in.Decimal, DateOrder: in.DateOrder,
	}
}

type answeredFile struct {
	Rows int64 `json:"rows"`
	accrete.Findings
	Notes []remark `json:"notes,omitempty"`
}

type predictFileRequest struct {
	QuestionRequest
	Keep      []string `query:"keep" doc:"Columns of the file to copy before the answers; * is all"`
	Explain   bool     `query:"explain" doc:"Add a baseline, each column's effect, and the strongest reasons"`
	Flag      string   `query:"flag" doc:"A class; adds flagged, which is yes if its probability reaches threshold"`
	Threshold float64  `query:"threshold" default:"0.5" minimum:"0" maximum:"1"`
}

// An answering is the work on one file: it passes each table of answers to write.
type answering func(
	ctx context.Context, model *accrete.Model, file *upload, write func(*accrete.Table) error,
) (found accrete.Findings, notes []string, err error)

func (f *wholeFiles) predict(_ context.Context, c *call, in *predictFileRequest) (*huma.StreamResponse, error) {
	return f.answer(c, &in.QuestionRequest, in.predict)
}

func (in *predictFileRequest) predict(
	ctx context.Context, model *accrete.Model, file *upload, write func(*accrete.Table) error,
) (found accrete.Findings, notes []string, err error) {
	q := in.query()
	q.Explain = in.Explain
	file.open(model, tableio.Options{Expect: in.Keep})
	var watcher accrete.Watcher
	first := true
	err = watcher.PredictFrom(ctx, model, q, file, func(t *accrete.Table, p *accrete.Prediction) error {
		if frontend.AddFindings(&found, &p.Findings); first {
			first, found.Absent = false, p.Findings.Absent
			if err := cmp.Or(frontend.CheckColumns(model, t, found.Absent), in.chooseKept(t)); err != nil {
				return err
			}
		}
		answers, err := in.layOut(model, t, p)
		if err != nil {
			return err
		}
		return write(answers)
	})
	return found, append(file.Notes(), frontend.Faults(watcher.Conclude(model), found.Absent)...), err
}

func (in *predictFileRequest) chooseKept(t *accrete.Table) error {
	if slices.Equal(in.Keep, []string{"*"}) {
		in.Keep = frontend.ColumnNames(t)
	}
	return frontend.CheckKept(t, in.Keep)
}

// layOut returns the kept columns, the answers and the flags. A kept column gives up its name to an answer.
func (in *predictFileRequest) layOut(
	model *accrete.Model, t *accrete.Table, p *accrete.Prediction,
) (*accrete.Table, error) {
	answers := p.Table()
	if in.Flag != "" {
		class, _ := model.Class(in.Flag)
		at := slices.Index(frontend.ColumnNames(answers), "p_"+class)
		if at < 0 {
			return nil, fmt.Errorf("the model has no class %.60q; correct `flag`", in.Flag)
		}
		flags := make([]string, answers.Len())
		for row, chance := range answers.Columns[at].Numbers {
			if !math.IsNaN(chance) {
				flags[row] = map[bool]string{true: "yes", false: "no"}[chance >= in.Threshold]
			}
		}
		answers.Columns = append(answers.Columns, accrete.Column{Name: "flagged", Text: flags})
	}
	taken := map[string]bool{}
	for _, name := range frontend.ColumnNames(answers) {
		taken[cell.FoldName(name)] = true
	}
	kept := make([]accrete.Column, len(in.Keep))
	for i, name := range in.Keep {
		for kept[i] = frontend.KeptColumn(t, name); taken[cell.FoldName(kept[i].Name)]; {
			kept[i].Name = "input_" + kept[i].Name
		}
		taken[cell.FoldName(kept[i].Name)] = true
	}
	answers.Columns = append(kept, answers.Columns...)
	return answers, nil
}

func (f *wholeFiles) forecast(_ context.Context, c *call, in *struct {
	QuestionRequest
	Steps int `query:"steps" minimum:"1" doc:"How many steps ahead; by default the model's ahead"`
},
) (*huma.StreamResponse, error) {
	return f.answer(c, &in.QuestionRequest, func(
		ctx context.Context, model *accrete.Model, file *upload, write func(*accrete.Table) error,
	) (accrete.Findings, []string, error) {
		q := in.query()
		q.Steps = in.Steps
		var known []accrete.Source
		if file.open(model, tableio.Options{SkipBlank: true}); file.content.Size() > 0 {
			known = append(known, file)
		}
		forecast, err := model.ForecastFrom(ctx, q, known...)
		if err != nil {
			return accrete.Findings{}, nil, err
		}
		return forecast.Findings, append(file.Notes(), forecast.Notes...), write(forecast.Table())
	})
}

// answer does the work on a copy of the model, so that one state answers every row. Unless the
// reply is watched, its CSV waits in a temporary file, so that a late fault still sets the status.
func (f *wholeFiles) answer(c *call, in *QuestionRequest, work answering) (*huma.StreamResponse, error) {
	file, err := f.receive(c, &in.FileRequest, f.asking)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r := f.startReply(c, in.Watched)
	defer r.stop()
	if r.watched {
		send := func(text []byte) error { return r.line("csv", string(text)) }
		return r.finish(in.writeAnswers(c, file, work, r, send))
	}
	waiting, discard, err := spill.Scratch()
	if err != nil {
		return nil, err
	}
	defer discard()
	const mostGrowth = 8 // of the largest file, which a small one may unpack to
	var size int64
	result, err := in.writeAnswers(c, file, work, r, func(text []byte) error {
		if size += int64(len(text)); size > mostGrowth*f.config.MaxFile {
			return errors.New("the answers are too large to hold; ask for them with `progress`, or send fewer rows")
		}
		_, err := waiting.Write(text)
		return err
	})
	if err != nil {
		return nil, err
	}
	header := c.reply.Header()
	header.Set("Content-Type", csvType+"; charset=utf-8")
	header.Set("Content-Length", strconv.FormatInt(size, 10))
	header.Set("Accrete-Dirty-Cells", strconv.FormatInt(result.DirtyCells, 10))
	header.Set("Accrete-Absent-Columns", strconv.Itoa(len(result.Absent)))
	_, _ = io.Copy(r, io.NewSectionReader(waiting, 0, size)) // the client has gone
	return &huma.StreamResponse{Body: func(huma.Context) {}}, nil
}

// writeAnswers passes CSV to send in whole rows, so that no character is cut in two.
func (in *QuestionRequest) writeAnswers(
	c *call, file *upload, work answering, r *longReply, send func([]byte) error,
) (*answeredFile, error) {
	ctx := c.request.Context()
	model, err := c.model.AnsweringCopy(ctx)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	var rows atomic.Int64
	var writer *tableio.Writer
	found, notes, err := work(ctx, model, file, func(answers *accrete.Table) error {
		text.Reset()
		if rows.Add(int64(answers.Len())); writer == nil {
			delimiter, decimalComma := in.dialect(model, file.opening.Load())
			writer = tableio.NewCSVWriter(&text, delimiter, decimalComma)
			r.show(func() step { return step{Stage: "predicting", Rows: rows.Load(), Share: file.share(rows.Load())} })
		}
		if err := writer.Write(answers); err != nil {
			return err
		}
		return send(text.Bytes())
	})
	if err != nil {
		return nil, file.refuse(err)
	}
	return &answeredFile{rows.Load(), found, notesOf(notes, nil)}, nil
}
